"""The short cuts through xDSL's private fields agree with its public interface."""

from contextlib import suppress

from paths import ROOT

from ptopy.diagnostics import CompileError, Source
from ptopy.dialects.pto.flags import BarrierOp
from ptopy.dialects.utils.fields import FIELDS, Field
from ptopy.dialects.utils.op import DialectOp
from ptopy.syntax import parse_source
from ptopy.syntax.internals import block_ops, nested_ops, operands_of, stamped
from ptopy.target import Pipe


def modules():
    for path in sorted((ROOT / "test/lit/dialects").rglob("*.mlir")):
        for part in path.read_text().split("// -----"):
            with suppress(CompileError):
                yield parse_source(Source(part))


def test_walks_operands_and_fields_are_xdsls():
    count = 0
    for module in modules():
        assert [module, *nested_ops(module, [])] == list(module.walk())
        for op in module.walk():
            assert list(operands_of(op)) == list(op.operands)
            assert list(getattr(op, "operand_values", op.operands)) == list(op.operands)
            assert all(
                block_ops(block) == list(block.ops) for region in op.regions for block in region.blocks
            )
            for field in FIELDS[type(op)].by_name.values():
                values = tuple(Field.values(field, op))
                assert tuple(field.values(op)) == values
                if isinstance(op, DialectOp):
                    assert getattr(op, field.name) == (
                        values if field.most is None else next(iter(values), None)
                    )
                    count += 1
    assert count > 1000


def test_a_stamped_op_is_a_clone_that_shares_nothing():
    model = BarrierOp(drained=Pipe.V)
    copy = stamped(model)
    assert copy.is_structurally_equivalent(model)
    copy.properties.clear()
    copy.attributes["note"] = model.drained
    assert stamped(model).is_structurally_equivalent(BarrierOp(drained=Pipe.V))
