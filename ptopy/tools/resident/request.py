"""What a client says of its call, and whether a worker can give just what a cold call would."""

import os
from typing import NamedTuple

from ptopy.dialects.extensions import has_plugins
from ptopy.driver.files import names_of
from ptopy.tools.entry import PACKAGE_ROOT

_PERSONAL_FOLDERS = ("/dev/", "/proc/")
_SHARED_PATHS = ("/dev/null", "/dev/shm/")


class Request(NamedTuple):
    """A call of `ptopy.tools.TOOL.main(*leading, arguments)`, and the client's surroundings."""

    root: str
    tool: str
    leading: tuple[str, ...]
    arguments: list[str]
    folder: str
    folder_identity: tuple[int, int]
    first_module_folder: str
    mask: int
    environment: dict[bytes, bytes]
    has_terminal: bool

    def take_on(self) -> bool:
        """Enter the client's surroundings. False if they cannot be reached, as from another sandbox."""
        os.umask(self.mask)
        if self.environment != dict(os.environb):
            os.environb.clear()
            os.environb.update(self.environment)
        try:
            os.chdir(self.folder)
            found = os.stat(".")
        except OSError:
            return False
        return (found.st_dev, found.st_ino) == self.folder_identity and self.root == PACKAGE_ROOT

    def needs_own_process(self) -> bool:
        return self._runs_plugins() or self._draws() or any(map(_is_personal, self.arguments))

    def _runs_plugins(self) -> bool:
        """A plugin may do anything, and would stay loaded. The client may see one that we do not."""
        folders = self.environment[b"PYTHONPATH"].split(b":") if self.environment.get(b"PYTHONPATH") else []
        nearby = [os.fsdecode(each) for each in folders if not os.path.isabs(each)]
        nearby += ["."] * (self.first_module_folder in ("", self.folder))
        return any("load-plugin" in each for each in self.arguments) or has_plugins(nearby)

    def _draws(self) -> bool:
        """The map and a batch's progress ask the terminal for its size and colours."""
        is_map = self.tool == "main" and self.arguments[0] == "map"
        return self.has_terminal and (is_map or any("-out-dir" in each for each in self.arguments))


def _is_personal(argument: str) -> bool:
    """Whether it may hold a path that means something else in another process, such as `/dev/fd/63`."""
    paths = {argument.removeprefix("-o"), argument.partition("=")[2]}
    return any(
        name.startswith(_PERSONAL_FOLDERS) and not name.startswith(_SHARED_PATHS)
        for path in paths
        if path and not path.startswith("-")
        for name in names_of(path)
    )
