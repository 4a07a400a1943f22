"""The bytes that the optimiser takes an op to read and write, against those that the simulator touches."""

from lit_modules import valid_modules
from tile_claims import VARIANTS, distinct_ops, false_claims

from ptopy.passes.optimize.storage.shapes import read_shape, written_shape


def test_every_claim_holds_and_every_rule_is_tried():
    tried, false = set(), []
    for op in distinct_ops(valid_modules()):
        for variant in VARIANTS:
            if (found := false_claims(op, variant)) is not None:
                tried |= {rule.dispatch(type(op)) for rule in (read_shape, written_shape)}
                false += [(str(op), variant, each) for each in found]
    assert not false
    assert tried == {*read_shape.registry.values(), *written_shape.registry.values()}
