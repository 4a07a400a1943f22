"""Warns of copies out of vec that ask for a change of layout which the library does not make."""

from ptopy.dialects.pto.fixpipe import LocalCopy
from ptopy.dialects.pto.tile_type import COMPACT_MODES, ROW_MAJOR, TileBufType
from ptopy.target import Arch, Space
from ptopy.target.units import BOX_LINES


def keeps_the_layout(op: LocalCopy, arch: Arch) -> None:
    """A copy from vec to mat moves blocks as they lie (a5/TInsert.hpp, a5/TExtract.hpp)."""
    source, target = op.src.type, op.dst.type
    if (source.space, target.space) == (Space.VEC, Space.MAT) and _order(source) != _order(target):
        raise op.error(
            "copies between two layouts, but the library keeps the order of the bytes",
            "first move the tile into the layout of dst, within vec",
        )


def moves_within_vec(op: LocalCopy, arch: Arch) -> None:
    """Only A5 changes a layout, from plain rows into boxes (a2a3/TMov.hpp, a5/TMov.hpp)."""
    source, target = op.src.type, op.dst.type
    if (source.space, target.space) != (Space.VEC, Space.VEC) or len(op.operands) > 2:
        return
    if arch.is_a5 and source.blayout == ROW_MAJOR and not source.is_boxed and target.is_boxed:
        _check_boxing(op, target)
    elif _order(source) != _order(target):
        raise op.error(
            "changes the layout, which the library's move within vec does not do",
            "use pto.ttrans, or pto.treshape for one row or column",
        )
    elif arch.is_a5 and source.is_boxed and source.blayout != ROW_MAJOR:
        raise op.error("moves column-major boxes, which the library steps through as if by rows")


def _check_boxing(op: LocalCopy, target: TileBufType) -> None:
    """The library lays the boxes out by the valid rows, and every reader takes them by the type's."""
    rows, cols = target.valid_shape
    if target.blayout == ROW_MAJOR or not rows or not cols or cols <= target.box[1]:
        return
    pitch = -(-rows // BOX_LINES) * BOX_LINES + (COMPACT_MODES[target.compact] == "row_plus_one")
    if pitch != target.rows:
        raise op.error(
            f"writes boxes laid out for {pitch} rows, but they will be read as laid out for {target.rows}"
        )


def _order(tile: TileBufType) -> tuple[str, str]:
    return tile.blayout, tile.slayout
