"""The copies between local memories that the library gets wrong. They run as documented, with a warning."""

from ptopy.dialects import pto
from ptopy.dialects.pto.fixpipe import LocalCopy
from ptopy.dialects.pto.tile_type import COMPACT_MODES, ROW_MAJOR
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target.units import BLOCK_BYTES, BOX_LINES, round_up


def order_of(tile: Tile) -> tuple[str, str]:
    return tile.frame.blayout, tile.frame.slayout


def is_plain_rows(tile: Tile) -> bool:
    return not tile.frame.is_boxed and tile.frame.blayout == ROW_MAJOR


def check_corner(core: Processor, op: LocalCopy, source: Tile, corner: tuple[int, int]) -> None:
    """Loads of L0 count in boxes (memory/textract_common.hpp, a5/TExtract.hpp)."""
    box = source.frame.box if source.frame.rows > 1 else (1, 512 // source.type.element_size)
    if corner[0] % box[0] or corner[1] % box[1]:
        message = (
            f"starts at {corner[0]}, {corner[1]}, but the NPU starts only at whole boxes of {box[0]}x{box[1]}"
        )
        core.depart(message, guessed=op.operands[1:3])


def check_move_in_vec(core: Processor, op: LocalCopy, source: Tile, target: Tile) -> None:
    if core.arch.is_a5 and is_plain_rows(source) and target.frame.is_boxed:
        problem = _boxing_problem(source, target)
    elif is_plain_rows(source) and is_plain_rows(target):
        problem = None
    elif order_of(source) != order_of(target):
        problem = "changes the layout, which the library's move within vec does not do"
    elif core.arch.is_a5:  # a5/TMov.hpp. The compiler transposes a plain tile first.
        is_lost = source.frame.is_boxed and source.frame.blayout != ROW_MAJOR
        problem = (
            "moves column-major boxes, which the library steps through as if by rows" if is_lost else None
        )
    else:  # a2a3/TMov.hpp copies whole rows of the type as one run
        is_run = source.frame.cols == 1 or source.shape == target.shape == source.frame.shape
        problem = None if is_run else "moves part of a tile that is not plain rows, as if it were"
    if problem:
        core.depart(problem, guessed=op.operands)


def _boxing_problem(source: Tile, target: Tile) -> str | None:
    """a5/TMov.hpp lays the boxes out by the valid shape, and every reader takes them by the type."""
    frame, (rows, cols) = target.frame, target.shape
    if frame.blayout == ROW_MAJOR:
        is_dense = cols == source.frame.cols == frame.cols and not rows % frame.box[0]
        return None if is_dense else "makes ZN boxes, which the library does only from whole rows and boxes"
    pitch = round_up(rows, BOX_LINES) + (COMPACT_MODES[frame.compact] == "row_plus_one")
    if pitch == frame.rows or cols <= frame.box[1] or not rows:
        return None
    return f"writes boxes laid out for {pitch} rows, but they will be read as laid out for {frame.rows}"


def check_window_in_vec(core: Processor, op: LocalCopy, part: Tile, col: int) -> None:
    """A2/A3 copies whole blocks, and then pairs of bytes (a2a3/TExtract.hpp, a2a3/TInsert.hpp)."""
    size = part.type.element_size
    if col * size % BLOCK_BYTES and (part.frame.is_boxed or not core.arch.is_a5):
        message = f"starts at byte {col * size} of a row, but the NPU's copy starts only at multiples of 32"
        core.depart(message, guessed=op.operands[1:3])
    if part.shape[1] * size % 2 and not core.arch.is_a5:
        core.depart(
            "copies rows of an odd number of bytes, whose last the library leaves out", guessed=op.operands
        )


def check_vec_to_mat(core: Processor, op: LocalCopy, source: Tile, target: Tile, col: int) -> None:
    """It is a plain copy of blocks (a5/TInsert.hpp, a5/TExtract.hpp)."""
    is_insert = isinstance(op, pto.TInsertOp)
    rows, cols = (source if is_insert else target).shape
    is_dense = cols == source.frame.cols == target.frame.cols
    problem: str | None
    if order_of(source) != order_of(target):
        problem = "copies between two layouts, but the library keeps the order of the bytes"
    elif source.frame.is_boxed:
        is_apart = (
            not is_insert and round_up(rows, BOX_LINES) != target.frame.rows and cols > source.frame.box[1]
        )
        problem = (
            "packs its boxes by the valid rows, but they will be read by the tile's" if is_apart else None
        )
    elif not is_insert and rows > 1 and not is_dense:
        problem = "copies part of each row, but the library copies one run of bytes"
    else:
        counts = (rows * cols if is_dense else cols, col)
        is_cut = any(count * source.type.element_size % BLOCK_BYTES for count in counts)
        problem = "copies part of a block of 32 bytes, which the library leaves out" if is_cut else None
    if problem and rows and cols:
        core.depart(problem, guessed=op.operands)
