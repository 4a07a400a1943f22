"""Lit suites as a user outside the project has them."""

import os
import re
import subprocess
import sysconfig

from paths import ROOT


def make_suite(folder, more=""):
    (folder / "lit.cfg.py").write_text(f"import ptopy.testing\nptopy.testing.configure_lit(config)\n{more}")


def run_lit(folder, path=os.environ["PATH"]):
    """The result of each test, by its name."""
    lit = os.path.join(sysconfig.get_path("scripts"), "lit")
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)}
    done = subprocess.run([lit, "-v", folder], env=environment, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    return {name: result for result, name in re.findall(r"(?m)^([A-Z]+): \S+ :: (.*) \(\d+ of", done.stdout)}
