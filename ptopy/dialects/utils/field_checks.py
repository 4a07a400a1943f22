"""Checks an op against its IRDL definition, as xDSL does, with errors that name the field and the place."""

from functools import lru_cache

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute, Operation

from ptopy.diagnostics import CompileError
from ptopy.dialects.utils.attributes import same_type, text_of
from ptopy.dialects.utils.fields import FIELDS, SEGMENT_SIZES, Field, Fields, segments
from ptopy.dialects.utils.locations import op_error


def check_fields(op: Operation) -> None:
    fields = FIELDS[type(op)]
    if fields.counts is not None and (len(op.regions), len(op.successors)) != fields.counts:
        raise op_error(op, "expects {} regions and {} successors".format(*fields.counts))
    if fields.has_segments:
        _check_segments(op, fields.operands, len(op.operands))
    elif (count := len(op.operands)) not in fields.operand_counts:
        raise _count_error(op, "operands", fields.operands, count)
    if len(op.results) not in fields.result_counts:
        raise _count_error(op, "results", fields.results, len(op.results))
    for field in fields.by_name.values():
        constraint = field.constraint
        for value in field.values(op):
            if not constraint.accepts(value.type):
                raise op_error(
                    op, f"expects {field.name} to be {constraint.description}, got {text_of(value.type)}"
                )
            if constraint.same_as and not same_type(value.type, like := _type_of(op, constraint.same_as)):
                types = f"{text_of(like)}, got {text_of(value.type)}"
                raise op_error(op, f"expects {field.name} to have the type of {constraint.same_as}, {types}")
    _check_properties(op, fields)


def _type_of(op: Operation, field: str) -> Attribute:
    return FIELDS[type(op)].by_name[field].values(op)[0].type


def _count_error(op: Operation, what: str, fields: list[Field], count: int) -> CompileError:
    return op_error(op, f"expects the {what} ({', '.join(field.name for field in fields)}), got {count}")


def _check_segments(op: Operation, fields: list[Field], count: int) -> None:
    stored = op.properties.get(SEGMENT_SIZES)
    if not isinstance(stored, DenseArrayBase) or not same_type(stored.elt_type, i32):
        raise op_error(op, f"requires attribute '{SEGMENT_SIZES}', an array of i32")
    if _operand_count(type(op), stored.data.data) != count:
        names = ", ".join(field.name for field in fields)
        raise op_error(op, f"has '{SEGMENT_SIZES}' that do not fit its {count} operands ({names})")


@lru_cache(4096)
def _operand_count(cls: type[Operation], packed: bytes) -> int | None:
    """None if the segment sizes do not suit the fields."""
    fields, sizes = FIELDS[cls].operands, [each.stop - each.start for each in segments(packed)]
    fits = len(sizes) == len(fields) and all(
        field.least <= size <= (field.most or size) for field, size in zip(fields, sizes, strict=True)
    )
    return sum(sizes) if fits else None


def _check_properties(op: Operation, fields: Fields) -> None:
    for key, kind, _, is_required in fields.properties.values():
        stored = op.properties.get(key)
        if stored is None and is_required:
            raise op_error(op, f"requires attribute '{key}'")
        if stored is not None and not kind.accepts(stored):
            raise op_error(op, f"expects '{key}' to be {kind.description}, got {stored}")
    if op.properties and (unknown := op.properties.keys() - fields.keys - {SEGMENT_SIZES}):
        raise op_error(op, f"has no property '{min(unknown)}'")


def check_plain_body(op: Operation) -> None:
    if len(op.regions[0].blocks) != 1 or op.regions[0].block.args:
        raise op_error(op, "expects one block with no arguments")
