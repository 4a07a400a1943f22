"""Tells whether the code on disk is still the code that the server has loaded."""

import fcntl
import os
import signal
import sys
import time
from contextlib import suppress

_TRUSTED_SECONDS = 1.0  # no event tells of an edit from another host, or through a link

_Stamp = tuple[int, int, int] | None


class Sources:
    """A package's files, and what is installed beside it.

    To look at every file takes milliseconds. Linux signals a change in a folder before the writer's system
    call returns, so there a call that follows another only has to see that no signal is pending.
    """

    def __init__(self, package: str) -> None:
        tree = [(each, names) for each, _, names in os.walk(package) if not each.endswith("__pycache__")]
        self._is_watched = _watch([folder for folder, _ in tree])
        paths = [os.path.join(folder, name) for folder, names in tree for name in names]
        self._files = {path: _stamp(path) for path in paths}
        self._anchor = os.path.join(package, "__init__.py")  # which goes if a folder above it is moved
        self._sites = {folder: _stamp(folder) for folder in sys.path}
        self._installed = {folder: _distributions_in(folder) for folder in sys.path}
        self._checked = time.monotonic()

    def are_current(self) -> bool:
        return self._has_same_distributions() and (self._is_quiet() or self._has_same_files())

    def _is_quiet(self) -> bool:
        return (
            self._is_watched
            and signal.sigtimedwait([signal.SIGIO], 0) is None
            and time.monotonic() - self._checked < _TRUSTED_SECONDS
            and _stamp(self._anchor) == self._files[self._anchor]
        )

    def _has_same_files(self) -> bool:
        self._checked = time.monotonic()
        return all(_stamp(path) == stamp for path, stamp in self._files.items())

    def _has_same_distributions(self) -> bool:
        for folder, earlier in self._sites.items():
            if (stamp := _stamp(folder)) != earlier:
                if _distributions_in(folder) != self._installed[folder]:
                    return False
                self._sites[folder] = stamp
        return True


def _stamp(path: str) -> _Stamp:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def _distributions_in(folder: str) -> dict[str, _Stamp]:
    with suppress(OSError):
        names = (name for name in os.listdir(folder) if name.endswith(("-info", ".pth")))
        return {name: _stamp(os.path.join(folder, name)) for name in names}
    return {}


def _watch(folders: list[str]) -> bool:
    """Whether a change in these folders will leave SIGIO pending. They stay open for that."""
    if sys.platform != "linux":
        return False
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
    events = fcntl.DN_MODIFY | fcntl.DN_CREATE | fcntl.DN_DELETE | fcntl.DN_RENAME | fcntl.DN_ATTRIB
    opened = []
    try:
        for folder in folders:
            opened.append(os.open(folder, os.O_RDONLY))
            fcntl.fcntl(opened[-1], fcntl.F_NOTIFY, events | fcntl.DN_MULTISHOT)
    except OSError:
        for each in opened:
            os.close(each)
        return False
    return True
