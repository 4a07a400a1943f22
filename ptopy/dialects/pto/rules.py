"""Checks that op families share. Each takes operand names, skips absent ones, and says what it found."""

from collections.abc import Iterator
from typing import Any

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import PtoOp, Rule
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.attributes import text_of
from ptopy.target import Arch, Space


def types_of(op: PtoOp, names: str) -> Iterator[tuple[str, Any]]:
    """The name and type of each value of these fields."""
    for name in names.split():
        for value in op.fields.by_name[name].values(op):
            yield name, value.type


def element_name(type_: Any) -> str:
    """The element type of a buffer, or the name of a scalar type."""
    return getattr(type_, "dtype", None) or text_of(type_)


def in_space(names: str, *spaces: Space) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, type_ in types_of(op, names):
            if type_.space not in spaces:
                raise op.error(f"expects {name} to be in {either(spaces)}, got {type_.space}")

    return rule


def dtypes(names: str, allowed: str, *, a5: str = "") -> Rule:
    """`a5` are further types that only A5 has. `iN` also stands for `siN`."""

    def rule(op: PtoOp, arch: Arch) -> None:
        choices = f"{allowed} {a5 if arch.is_a5 else ''}".split()
        for name, type_ in types_of(op, names):
            found = element_name(type_)
            if found not in choices and found.replace("si", "i") not in choices:
                raise op.error(
                    f"expects the element type of {name} to be {either(choices)} on {arch}, got {found}"
                )

    return rule


def same_dtype(names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        (first, wanted), *others = ((name, element_name(type_)) for name, type_ in types_of(op, names))
        for name, found in others:
            if found != wanted:
                raise op.error(
                    f"expects {first} and {name} to have the same element type, got {wanted} and {found}"
                )

    return rule


def may_equal(a: int | None, b: int | None) -> bool:
    """Whether two extents can be equal at run time."""
    return a is None or b is None or a == b


def same_valid_shape(names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        (first, wanted), *others = ((name, type_.valid_shape) for name, type_ in types_of(op, names))
        for name, found in others:
            if not all(map(may_equal, wanted, found)):
                shapes = f"{shape_text(wanted)} and {shape_text(found)}"
                raise op.error(f"expects {first} and {name} to have the same valid shape, got {shapes}")

    return rule


def check_room(op: PtoOp, dst: TileBufType, rows: int | None, cols: int | None) -> None:
    """For an op that takes its extents from a source, and writes that many to `dst`."""
    if (rows or 0) > dst.rows or (cols or 0) > dst.cols:
        raise op.error(f"writes {shape_text((rows, cols))} elements, but dst is {shape_text(dst.shape)}")


def row_major(names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, type_ in types_of(op, names):
            if type_.blayout != ROW_MAJOR:
                raise op.error(f"expects {name} to be row_major, got {type_.blayout}")

    return rule


def on_a5(rule: Rule) -> Rule:
    return lambda op, arch: rule(op, arch) if arch.is_a5 else None


def on_a3(rule: Rule) -> Rule:
    return lambda op, arch: None if arch.is_a5 else rule(op, arch)


def a5_only(op: PtoOp, arch: Arch) -> None:
    if not arch.is_a5:
        raise op.error(f"needs A5, but the target is {arch}")


def known_elements(names: str) -> Rule:
    """For an op that takes any element type that the target has."""

    def rule(op: PtoOp, arch: Arch) -> None:
        for name, type_ in types_of(op, names):
            if type_.dtype.startswith(("f8", "!pto.")) and not arch.is_a5:
                raise op.error(
                    f"needs A5 for the element type of {name}, {type_.dtype}, but the target is {arch}"
                )

    return rule


def legal_copy(op: Any, arch: Arch) -> None:
    """The hardware has a path from `src` to `dst`."""
    source, target = op.src.type.space, op.dst.type.space
    if (source, target) not in arch.copies:
        reachable = [str(to) for start, to in arch.copies if start is source]
        allowed = (
            f"{source} can be copied to {either(reachable)}" if reachable else f"nothing leaves {source}"
        )
        across_cores = source.core and target.core and source.core is not target.core
        note = "go through a workspace in GM: tstore, a cross-core flag, then tload" if across_cores else ""
        raise op.error(f"cannot copy from {source} to {target} on {arch}: {allowed}", note)
