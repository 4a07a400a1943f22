"""Passes run from Python: by `ptopy.run_passes`, and by xDSL's `apply`."""

from dataclasses import dataclass

import pytest
from paths import EXAMPLES
from xdsl.context import Context
from xdsl.passes import ModulePass
from xdsl.transforms import get_all_passes
from xdsl.utils.exceptions import DiagnosticException

import ptopy
from ptopy.passes.manager import Lower
from ptopy.passes.options import Options
from ptopy.passes.registry import PASS_MODULES, pass_class
from ptopy.passes.spec import parse_steps
from ptopy.review import Pass

KERNEL = EXAMPLES / "matmul_relu.mlir"


def after(pipeline, **options):
    module = ptopy.parse(KERNEL)
    ptopy.run_passes(module, pipeline, **options)
    return ptopy.to_mlir(module)


@dataclass(frozen=True)
class Complain(Pass):
    name = "complain"
    about: str = "nothing"

    def run(self, module, ctx):
        ctx.warn(module, f"complains about {self.about}")


def test_names_objects_and_apply_agree():
    module = ptopy.parse(KERNEL)
    Lower().apply(Context(), module)
    assert "pto.set_flag" in ptopy.to_mlir(module)
    assert ptopy.to_mlir(module) == after("pto-lower") == after([Lower()]) == after(["pto-lower"])


def test_an_option_overrides_the_keyword_and_its_default_does_not():
    barriers = after("pto-lower", sync="barrier-all")
    assert barriers != after("pto-lower")
    assert barriers == after("pto-lower{sync=barrier-all}", sync="none") == after(Lower(sync="barrier-all"))


def test_warnings_reach_python():
    with pytest.warns(UserWarning, match="complains about this"):
        after([Complain("this")])
    with pytest.warns(UserWarning, match="complains about nothing"):
        Complain().apply(Context(), ptopy.parse(KERNEL))


@pytest.mark.parametrize("name", PASS_MODULES)
def test_every_pass_is_rebuilt_from_its_spec(name):
    pass_ = pass_class(name)()
    assert pass_.name == name
    assert type(pass_).from_pass_spec(pass_.pipeline_pass_spec()) == pass_


@pytest.mark.parametrize(("name", "stock"), [("licm", "licm"), ("dce", "dce"), ("xdsl-cse", "cse")])
def test_xdsls_passes_are_known_by_name(name, stock):
    (step,) = parse_steps(name, Options())
    assert type(step.pass_) is get_all_passes()[stock]()
    assert pass_class("cse").__module__.startswith("ptopy.")


class Fail(ModulePass):
    name = "fail"

    def apply(self, ctx, op):
        raise DiagnosticException("no good")


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("pto-lower,nonsense", "'nonsense' does not refer to a registered pass"),
        ("pto-lower{sync=often}", "expected sync to be"),
        ("pto-lower{level=high}", "bad options for pto-lower"),
        ("pto-lower-trace-markers{capacity=0}", "expected a trace capacity"),
        ("apply-individual-rewrite", "requires argument"),
        (["pto-lower", Lower], "an instance of ModulePass"),
        ([Fail()], "the pass fail failed: no good"),
    ],
)
def test_a_bad_pipeline_is_refused_and_changes_nothing(pipeline, message):
    module = ptopy.parse(KERNEL)
    with pytest.raises(ptopy.CompileError, match=message):
        ptopy.run_passes(module, pipeline)
    assert ptopy.to_mlir(module) == after([])
