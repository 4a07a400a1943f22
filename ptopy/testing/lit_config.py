"""What a `lit.cfg.py` has to say to run ptopy's commands."""

import os
import shutil
import sysconfig

from lit.formats import ShTest
from lit.TestingConfig import TestingConfig

from ptopy.testing.private_server import private_server


def configure_lit(config: TestingConfig, *, server: bool = False) -> None:
    """Make `.mlir` and `.pto` files tests, and give them the commands of the Python that runs lit.

    `FileCheck` is LLVM's if that is on the PATH, and else `filecheck`. `not` is part of lit's own shell.
    With `server`, the commands use a resident server of this run's own. `PTOPY_SERVER` overrides it.
    """
    if config.name == "<unnamed>":
        config.name = "ptopy"
    config.test_format = ShTest()
    config.suffixes = {*config.suffixes, ".mlir", ".pto"}
    config.excludes = {*config.excludes, "Inputs"}
    environment = config.environment
    environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), environment["PATH"]])
    # Lit drops this variable, and runs each test in another folder.
    if modules := os.environ.get("PYTHONPATH"):
        environment.setdefault("PYTHONPATH", os.pathsep.join(map(os.path.abspath, modules.split(os.pathsep))))
    if os.environ.get("PTOPY_SERVER", str(int(server))) == "1":
        environment.update(private_server())
    if not shutil.which("FileCheck", path=environment["PATH"]):
        config.substitutions.append((r"(?<![^\s|;&])FileCheck(?!\S)", "filecheck"))
