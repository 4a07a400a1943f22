"""A compile leaves out the passes that its input has no ops for, and that changes nothing."""

from paths import LIT

from ptopy.diagnostics import CompileError, Source
from ptopy.dialects.registry import OP_MODULES
from ptopy.driver.compiler import compile_to_ir
from ptopy.passes import pipeline
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer
from ptopy.passes.options import Options

PASS_TESTS = sorted((LIT / "passes").rglob("*.mlir"))


def lowered(text, observers):
    ctx = PassContext(Options(sync="insert"))
    try:
        return compile_to_ir(Source(text), ctx, "--emit-pto-ir", observers), list(map(str, ctx.diagnostics))
    except CompileError as problem:
        return str(problem)


def test_every_pass_has_work_when_every_family_occurs():
    passes = pipeline.lowering(Options(sync="insert"))
    assert pipeline.with_work(passes, set(OP_MODULES.values())) == passes
    assert "pto-lower-frontend-pipe-ops" not in pipeline.with_work(passes, {"pto.tiles"})


def test_the_result_is_that_of_running_every_pass():
    assert PASS_TESTS
    for path in PASS_TESTS:
        for part in path.read_text().split("// -----"):
            assert lowered(part, []) == lowered(part, [Observer()]), path
