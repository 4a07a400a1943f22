"""Warnings that ops share, about forms that PTOAS accepts and the library gets wrong or does not compile."""

from collections.abc import Callable

from xdsl.ir import SSAValue

from ptopy.dialects.pto.base import Rule, TileOp
from ptopy.dialects.pto.extents import as_passed, most_valid_at, valid_at
from ptopy.dialects.pto.rules import element_name, types_of
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.vector.base import same_start
from ptopy.target import Arch
from ptopy.target.units import BLOCK_BYTES

NO_BUILD = "the C++ does not compile"
OWN_TILE = "give dst a tile of its own"


def tile_named(op: TileOp, name: str) -> SSAValue[TileBufType]:
    tile: SSAValue[TileBufType] = getattr(op, name)
    return tile


def when(condition: Callable[..., object], *rules: Rule) -> Rule:
    def rule(op: TileOp, arch: Arch) -> None:
        for each in rules if condition(op) else ():
            each(op, arch)

    return rule


def library_lacks(name: str, *, a3: str = "", a5: str = "") -> Rule:
    """Element types that the library's static assertions refuse."""

    def rule(op: TileOp, arch: Arch) -> None:
        for _, tile in types_of(op, name):
            if (found := element_name(tile)).replace("si", "i") in (a5 if arch.is_a5 else a3).split():
                raise op.error(f"has {name} of {found}, which the {arch} library does not take: {NO_BUILD}")

    return rule


def library_wants_rows(names: str) -> Rule:
    def rule(op: TileOp, arch: Arch) -> None:
        for name, tile in types_of(op, names):
            if isinstance(tile, TileBufType) and tile.blayout != ROW_MAJOR:
                raise op.error(f"has a col_major {name}, which the {arch} library does not take: {NO_BUILD}")

    return rule


def one_pitch(names: str) -> Rule:
    """The library has one C++ type for these. The back end mends every difference but that of strides."""

    def rule(op: TileOp, arch: Arch) -> None:
        given = [name for name in names.split() if getattr(op, name) is not None]
        first, *others = (as_passed(tile_named(op, name)) for name in given)
        for name, tile in zip(given[1:], others, strict=True):
            if not first.has_layout_of(tile):
                raise op.error(
                    f"has {given[0]} and {name} with different strides, but the library takes one type"
                    f" for both: {NO_BUILD}",
                    "copy one into a tile of the other's shape with pto.tmov",
                )

    return rule


def read_after_dst(names: str) -> Rule:
    """For an op that writes `dst` in an early step, or in another order than it reads."""

    def rule(op: TileOp, arch: Arch) -> None:
        dst = tile_named(op, "dst")
        for name in names.split():
            source = getattr(op, name)
            if source is not None and same_start(source, dst) and 0 not in valid_at(op, dst):
                raise op.error(
                    f"writes dst before it has finished with {name} on {arch}, so in place it goes wrong",
                    OWN_TILE,
                )

    return rule


def check_neighbours(op: TileOp, arch: Arch, cols: int | None, grain: int) -> None:
    """The library writes `cols` of each row of `dst` in whole units of `grain` bytes."""
    window = tile_named(op, "dst")
    if cols and cols * window.type.element_size % grain and as_passed(window) is not window.type:
        raise op.error(
            f"writes rows in units of {grain} bytes on {arch}, so it overwrites what lies beside the"
            f" {cols} columns of its subview",
            OWN_TILE,
        )


def writes_whole(grain: int) -> Rule:
    return lambda op, arch: None if arch.is_a5 else check_neighbours(op, arch, valid_at(op, op.dst)[1], grain)


writes_blocks = writes_whole(BLOCK_BYTES)  # A2/A3's copy within vec has no mask
writes_pairs = when(lambda op: op.dst.type.element_size == 1, writes_whole(2))  # it has no 8-bit lanes


def check_row_reach(op: TileOp, arch: Arch, cols: int) -> None:
    """The library writes `cols` elements from the start of the last valid row of `dst`."""
    dst = tile_named(op, "dst")
    tile, (rows, valid_cols) = as_passed(dst), most_valid_at(op, dst)
    beside = tile is not dst.type and cols > dst.type.cols
    if rows and valid_cols and (beside or (rows - 1) * tile.cols + cols > tile.rows * tile.cols):
        raise op.error(
            f"writes {cols} elements of a row on {arch}, and so overwrites what follows dst, whose rows"
            f" have {dst.type.cols}",
            "make dst wider, and keep its valid shape",
        )
