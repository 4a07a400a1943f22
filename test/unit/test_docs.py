"""The manual is true: its commands and code run, its links resolve, and its generated pages are current."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from paths import ROOT

from ptopy.testing.private_server import private_server
from ptopy.tools import reference

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
# Set-up is what runs this test, and the benchmarks take minutes.
NOT_RUN = ("pip ", "make ", "git ", "python benchmarks/")
WALK_THROUGHS = ("README.md", "review.md", "workbench.md")  # all the output that these show is checked too


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands(page):
    """A command whose shown output has an error must end with status 1."""
    return [
        f"{command} && exit 9 || test $? = 1" if " error: " in output else command
        for command, output in steps(page)
        if not command.startswith(NOT_RUN)
    ]


def steps(page):
    """Each command with its shown output. A block that the reader is told to save becomes a command too."""
    pattern = r"Save\sthis\sas\s`([^`]+)`:\n\n```\w+\n(.*?)^```|^```console\n(.*?)^```"
    for name, text, console in re.findall(pattern, page.read_text(), re.M | re.S):
        if name:
            yield f"cat > {name} <<'END'\n{text}END", ""
        for part in re.split(r"(?m)^\$ ", console)[1:]:
            yield part.replace("\\\n", " ").partition("\n")[::2]


def run_in_copy(folder, command):
    for part in ("examples", "test/lit"):
        shutil.copytree(ROOT / part, folder / part)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment = os.environ | private_server() | {"PATH": path, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout + done.stderr


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda p: p.name)
def test_the_commands_of_a_page_succeed_in_order(page, tmp_path):
    output = run_in_copy(tmp_path, ["bash", "-e", "-o", "pipefail", "-c", "\n".join(commands(page))])
    assert "internal error" not in output
    shown = [line for _, text in steps(page) for line in text.splitlines() if line != "..."]
    assert page.name not in WALK_THROUGHS or [line for line in shown if line not in output.splitlines()] == []


@pytest.mark.parametrize("name", ["README.md", "docs/api.md", "docs/simulator.md", "docs/editors.md"])
def test_the_python_of_a_page_runs(name, tmp_path):
    code = blocks(ROOT / name, "python")
    assert code
    (tmp_path / "page.py").write_text("\n".join(code))
    run_in_copy(tmp_path, [sys.executable, "page.py"])


EXTENDING = """
import ptopy
from ptopy.backend.cpp.unit import emit_cpp
import ptopy.dialects.context as dialects

known = dialects.op_class
dialects.op_class = lambda name: TClipOp if name == TClipOp.name else known(name)
module = ptopy.parse('''
!t = !pto.tile_buf<vec, 8x8xf32>
func.func @f(%a: !t, %b: !t, %l: f32) {
  pto.tclip ins(%a, %l : !t, f32) outs(%b : !t)
  pto.barrier <PIPE_V>
  pto.barrier <PIPE_V>
  return
}''')
MergeBarriers().apply(None, module)
print(emit_cpp(module))
"""


def test_the_op_and_the_pass_of_the_guide_work(tmp_path):
    code = "\n".join([*blocks(ROOT / "CONTRIBUTING.md", "python"), EXTENDING])
    assert "  TCLIP(b, a, l);\n  pipe_barrier(PIPE_V);\n}" in run_in_copy(
        tmp_path, [sys.executable, "-c", code]
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_each_pass_has_an_example():
    sections = (ROOT / "docs/passes.md").read_text().split("### ")[1:]
    assert [each.split()[0] for each in sections if "```diff" not in each] == []


@pytest.mark.parametrize("name", reference.PAGES)
def test_a_generated_page_is_current(name):
    assert (ROOT / "docs" / name).read_text() == reference.PAGES[name](), "run make docs"
