"""The checks that only the Vector families need. An extent that is dynamic passes them all."""

from typing import Any

from ptopy.dialects.pto.base import PtoOp, Rule
from ptopy.dialects.pto.rules import may_equal, row_major, same_dtype, same_valid_shape, types_of
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import HIGH_PRECISION, same_start
from ptopy.target import Arch

ROWS, COLS = 0, 1
_AXES = ("rows", "columns")


def alike(names: str) -> list[Rule]:
    """Row-major tiles whose valid elements pair up."""
    return [same_dtype(names), same_valid_shape(names), row_major(names)]


def unboxed(names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, tile in types_of(op, names):
            if tile.is_boxed:
                raise op.error(f"expects {name} to have slayout=none_box, got {tile.slayout}")

    return rule


def plain_rows(names: str) -> list[Rule]:
    return [row_major(names), unboxed(names)]


def same_shape(names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        (first, wanted), *others = ((name, tile.shape) for name, tile in types_of(op, names))
        for name, found in others:
            if found != wanted:
                shapes = f"{shape_text(wanted)} and {shape_text(found)}"
                raise op.error(f"expects {first} and {name} to have the same shape, got {shapes}")

    return rule


def same_valid(axis: int, names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        known = [(name, n) for name, tile in types_of(op, names) if (n := tile.valid_shape[axis]) is not None]
        for name, found in known[1:]:
            first, wanted = known[0]
            if found != wanted:
                counts = f"{_AXES[axis]}, got {wanted} and {found}"
                raise op.error(f"expects {first} and {name} to have as many valid {counts}")

    return rule


def check_valid_at_least(op: PtoOp, name: str, axis: int, least: int | None, reason: str) -> None:
    for _, tile in types_of(op, name):
        found = tile.valid_shape[axis]
        if found is not None and least is not None and found < least:
            raise op.error(
                f"expects {name} to have at least {least} valid {_AXES[axis]} {reason}, got {found}"
            )


def covers(axis: int, name: str, other: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        check_valid_at_least(op, name, axis, getattr(op, other).type.valid_shape[axis], f"to cover {other}")

    return rule


def one_valid(axis: int, name: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        if not may_equal(found := getattr(op, name).type.valid_shape[axis], 1):
            raise op.error(f"expects {name} to have 1 valid {_AXES[axis][:-1]}, got {found}")

    return rule


def not_empty(names: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, tile in types_of(op, names):
            if 0 in tile.valid_shape:
                raise op.error(
                    f"expects {name} to have a valid element, got valid={shape_text(tile.valid_shape)}"
                )

    return rule


def unless_idle(*rules: Rule) -> Rule:
    """Tiles with valid=0x0 mark an op that a Vector core replays with nothing to do."""

    def rule(op: Any, arch: Arch) -> None:
        shapes = [tile.type.valid_shape for tile in op.buffers() if tile is not op.scratch]
        if any(op.dst.type.valid_shape) or (0, 0) not in shapes:
            for each in rules:
                each(op, arch)

    return rule


def with_scratch(*rules: Rule) -> Rule:
    """Checks that matter only where `tmp` is given and the library touches it."""

    def rule(op: Any, arch: Arch) -> None:
        if op.tmp is not None and op.uses_scratch(arch):
            for each in rules:
                each(op, arch)

    return rule


def when_static(rule: Rule) -> Rule:
    """For a size that depends on the valid shape: the worst case of a dynamic one may never arise."""

    def guarded(op: Any, arch: Arch) -> None:
        if None not in op.src.type.valid_shape:
            rule(op, arch)

    return guarded


def scratch_is_large_enough(op: Any, arch: Arch) -> None:
    if (found := op.tmp.type.size) < (least := op.scratch_bytes()):
        raise op.error(
            f"expects tmp to hold at least {least} bytes on {arch}, got {found}",
            "leave tmp out, and the compiler supplies one",
        )


def scratch_for_high_precision(op: Any, arch: Arch) -> None:
    if op.precision_type.data == HIGH_PRECISION and op.tmp is None:
        raise op.error("expects tmp when precisionType is high_precision")


def check_apart_from_dst(op: Any, name: str, note: str = "") -> None:
    if same_start(getattr(op, name), op.dst):
        raise op.error(f"expects {name} and dst to use different memory", note)


def same_element_size(names: str) -> Rule:
    """For ops that only move bytes."""

    def rule(op: PtoOp, arch: Arch) -> None:
        sizes = [tile.element_size for _, tile in types_of(op, names)]
        if len(set(sizes)) > 1 or sizes[0] > 4:
            found, tiles = " and ".join(map(str, sizes)), " and ".join(names.split())
            raise op.error(f"expects {tiles} to have one element size, of 1, 2 or 4 bytes, got {found}")

    return rule


scratch_matches_dst = (same_dtype("tmp dst"), row_major("tmp"))
