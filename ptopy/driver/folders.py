"""Writes a folder of outputs whole or not at all, and keeps what else the user has put in it."""

import os
import shutil
from collections.abc import Callable, Mapping

from ptopy.diagnostics import error
from ptopy.driver import files as outputs


def write_folder(path: str, files: Mapping[str, str], written: Callable[[str], set[str]]) -> None:
    """The files of an earlier call go. `written` names those, given the folder's real path."""
    try:
        with outputs.uninterrupted():
            _replace(os.path.realpath(path), files, written)
    except OSError as problem:
        raise error(f"cannot write the output folder: {problem.strerror}", path) from None


def _replace(folder: str, files: Mapping[str, str], written: Callable[[str], set[str]]) -> None:
    exists = os.path.exists(folder)
    present = set(os.listdir(folder)) if exists else set()
    ours = written(folder) & present
    theirs = sorted(present - ours)
    if clashing := [name for name in theirs if name in files]:
        problem = error(
            "the output would overwrite a file that ptopy did not write", os.path.join(folder, clashing[0])
        )
        raise problem.note("move it, or choose another folder")
    for name in ours:
        outputs.check_writable(os.path.join(folder, name))
    staged = os.path.join(os.path.dirname(folder), f".ptopy-{os.getpid()}-{os.urandom(4).hex()}")
    earlier = f"{staged}-earlier"
    os.mkdir(staged)
    try:
        for name, text in files.items():
            with open(os.path.join(staged, name), "xb") as file:
                file.write(text.encode("utf-8", "surrogateescape"))
        if exists:
            _swap_contents(folder, staged, earlier, ours)
        else:
            outputs.system.rename(staged, folder)
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _swap_contents(folder: str, staged: str, earlier: str, ours: set[str]) -> None:
    """The folder itself stays, as a shell may stand in it. Each move is undone if a later one fails."""
    moves = [(name, folder, earlier) for name in sorted(ours)]
    moves += [(name, staged, folder) for name in sorted(os.listdir(staged))]
    os.mkdir(earlier)
    done = []
    try:
        for name, origin, destination in moves:
            done.append((name, origin, destination))  # first, as the move may be made and never confirmed
            outputs.system.rename(os.path.join(origin, name), os.path.join(destination, name))
    except BaseException:
        for name, origin, destination in reversed(done):
            if not os.path.lexists(os.path.join(origin, name)):
                os.rename(os.path.join(destination, name), os.path.join(origin, name))
        os.rmdir(earlier)
        raise
    shutil.rmtree(earlier)
