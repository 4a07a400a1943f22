"""Packed values: a few numbers in a builtin `vector`, which a thread holds as it does a scalar."""

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute

from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.constraints import SCALAR, Constraint

_LANE_COUNTS = (2, 4, 8, 16)


def is_packed(type_: Attribute) -> bool:
    if type(type_) is not VectorType or type_.get_num_dims() != 1 or type_.get_num_scalable_dims():
        return False
    lane = dtype_of(type_.element_type)
    return lane is not None and lane.name not in ("i1", "index") and type_.get_shape()[0] in _LANE_COUNTS


def lane_type(type_: Attribute) -> Attribute:
    """The type of each lane. Any other type is its own only lane."""
    return type_.element_type if isinstance(type_, VectorType) else type_


def lane_count(type_: Attribute) -> int:
    return type_.element_count() if isinstance(type_, VectorType) else 1


def lanewise(scalar: Constraint[Attribute]) -> Constraint[Attribute]:
    """The same constraint, which a packed value also meets if its lanes do."""
    return Constraint(
        scalar.description,
        lambda type_: scalar.accepts(type_) or (is_packed(type_) and scalar.accepts(lane_type(type_))),
    )


PACKED: Constraint[VectorType] = Constraint("a vector of 2, 4, 8 or 16 scalars", is_packed)
SCALAR_OR_PACKED = lanewise(SCALAR)
