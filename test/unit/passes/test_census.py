"""What the pass manager keeps between passes changes nothing but speed."""

from paths import ROOT

from ptopy.diagnostics import CompileError, Source
from ptopy.dialects.pto.handles import changes_of, handles_fixed
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Lower, Observer, run_steps
from ptopy.passes.options import Options
from ptopy.syntax import parse_source, print_ir

FILES = sorted([*(ROOT / "test/lit/passes").rglob("*.mlir"), *(ROOT / "examples").glob("*.mlir")])


class Auditor(Observer):
    """Takes a census after each pass, so that the next one finds it, and compares it with a walk."""

    def start(self, steps, module, ctx):
        self.censuses = ctx.censuses

    def after(self, stage, module):
        self.censuses.are_kept = True
        assert self.censuses.of(module).ops == walk(module), stage
        self.censuses.are_kept = False


def run_all(steps, module, ctx):
    run_steps(steps, module, ctx, [Auditor()])


def run_singly(steps, module, ctx):
    for step in steps:
        step.run(module, ctx)


def outcome(text, run):
    ctx = PassContext(Options(level=None, sync="insert"))
    try:
        module = parse_source(Source(text))
        run(Lower().steps(ctx.options), module, ctx)
    except CompileError as problem:
        return str(problem)
    return print_ir(module), list(map(str, ctx.diagnostics))


def test_the_pipeline_does_the_same_with_and_without_censuses():
    parts = [
        part for path in FILES if "vpto" not in path.parts for part in path.read_text().split("// -----")
    ]
    assert parts
    for part in parts:
        assert outcome(part, run_all) == outcome(part, run_singly)


def test_the_changes_of_a_handle_are_remembered_only_while_they_are_fixed():
    module = parse_source(
        Source("""
        func.func @f(%n: index) {
          %t = pto.alloc_tile valid_row = %n valid_col = %n : !pto.tile_buf<vec, 8x8xf32, valid=?x?>
          pto.set_validshape %t, %n, %n : !pto.tile_buf<vec, 8x8xf32, valid=?x?>
          return
        }""")
    )
    _, allocation, resizing, _ = walk(module)
    plain = changes_of(allocation.result)
    with handles_fixed():
        assert changes_of(allocation.result) == changes_of(allocation.result) == plain
    assert plain.is_resized
    resizing.parent.erase_op(resizing)
    assert not changes_of(allocation.result).is_resized
