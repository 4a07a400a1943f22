"""What the ops of the microscaling (MX) formats share: each group of 32 elements has one exponent."""

from ptopy.dialects.pto.base import PtoOp, Rule
from ptopy.dialects.pto.rules import types_of
from ptopy.dialects.pto.types import shape_text
from ptopy.target import Arch
from ptopy.target.cube import SCALE_GROUP

GROUP = SCALE_GROUP


def static_shapes(names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, tile in types_of(op, names):
            if None in tile.valid_shape:
                raise op.error(
                    f"expects {name} to have a static valid shape, got {shape_text(tile.valid_shape)}"
                )

    return rule


def dense_rows(op: PtoOp, name: str) -> None:
    """The library takes the valid elements as one run."""
    tile = getattr(op, name).type
    if tile.valid_rows != 1 and tile.valid_cols != tile.cols:
        raise op.error(
            f"expects the valid rows of {name} to have no gaps, got {tile.valid_cols} of {tile.cols} columns"
        )


def holds_bytes(op: PtoOp, name: str, needed: int) -> None:
    if (size := getattr(op, name).type.size) < needed:
        raise op.error(
            f"expects {name} to span at least the {needed} bytes that the library writes, got {size}"
        )
