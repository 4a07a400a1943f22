"""`#line` directives, as a C++ preprocessor reads them."""

import re
import shutil
import subprocess

import pytest

import ptopy
from ptopy.backend.cpp.unit import emit_cpp

FILE = 'dir/a "b"\\ é??/.py'
QUOTED = FILE.replace("\\", "\\\\").replace('"', '\\"')
SHOW = 'emitc.verbatim "AT __LINE__ __FILE__"'
KERNEL = f"""func.func @f() {{
  {SHOW} loc("{QUOTED}":10:1)
  pto.section.cube {{
    {SHOW} loc("{QUOTED}":11:1)
  }}
  {SHOW} loc("{QUOTED}":12:1)
  emitc.verbatim "one\\0Atwo" loc("{QUOTED}":13:1)
  {SHOW} loc("{QUOTED}":14:1)
  {SHOW} loc("{QUOTED}":15:1)
  return
}}"""


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize(("core", "lines"), [("CUBE", [10, 11, 12, 14, 15]), ("VEC", [10, 12, 14, 15])])
def test_each_statement_has_its_place_whichever_groups_are_skipped(core, lines):
    cpp = emit_cpp(ptopy.parse(KERNEL), line_directives=True).partition("\n")[2]
    command = ["g++", "-E", "-P", "-trigraphs", f"-D__DAV_{core}__", "-x", "c++", "-"]
    text = subprocess.run(command, input=cpp, capture_output=True, encoding="utf-8", check=True).stdout
    assert re.findall(r'AT (\d+) "(.*)"', text) == [(str(line), QUOTED) for line in lines]
