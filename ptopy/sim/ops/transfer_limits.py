"""What a load or a store really moves, where the view and the valid shape differ, and what it gets wrong.

From memory/t{load,store}_common.hpp for A2/A3; for A5, from register/ and a5/T{Load,Store}.hpp.
A line is a row, or a column of a tile that is laid out by columns.
"""

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import ROW_MAJOR
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile, View
from ptopy.target import Space
from ptopy.target.units import BLOCK_BYTES, MOST_BOXED_LINES, MOST_BOXED_PITCH, MOST_COPY_LINES

Transfer = pto.TLoadOp | pto.TStoreOp


def moved_part(core: Processor, op: Transfer, tile: Tile, view: View, matrix: tuple[int, int]) -> Tile:
    """The part of the tile that is copied. `matrix` is the view's rows and columns."""
    frame = tile.frame
    if len(view.shape) < 2 or frame.fractal == 32 or view.layout not in ("nd", "dn"):
        return tile
    by_rows = (frame.slayout if frame.is_boxed else frame.blayout) == ROW_MAJOR
    order = 1 if by_rows else -1
    (lines, length), (view_lines, view_length) = tile.shape[::order], matrix[::order]
    is_boxing = frame.space is Space.MAT and (frame.is_boxed or 1 in frame.shape)
    lines = lines if frame.space is Space.ACC else view_lines
    length = view_length if is_boxing and not core.arch.is_a5 else length
    rows, cols = (lines, length)[::order]
    if not rows or not cols:
        return tile.crop(0, 0)
    problem: str | None
    if rows > min(matrix[0], frame.rows) or cols > min(matrix[1], frame.cols):
        problem = f"moves {rows}x{cols} elements on the NPU, more than its view or its tile has"
    elif isinstance(op, pto.TStoreOp) and (rows > tile.shape[0] or cols > tile.shape[1]):
        problem = (
            f"stores {rows}x{cols} elements on the NPU, though {tile.shape[0]}x{tile.shape[1]} are valid"
        )
    else:
        problem = _line_problem(core, tile, view, order, length, view_length, is_boxing)
    if problem:
        core.depart(problem, guessed=op.operands)
    return tile.window(0, 0, min(rows, tile.type.rows), min(cols, tile.type.cols))


def _line_problem(
    core: Processor, tile: Tile, view: View, order: int, length: int, view_length: int, is_boxing: bool
) -> str | None:
    (lines, _), (pitch, step) = view.shape[-2:][::order], view.strides[-2:][::order]
    is_transposing = (
        core.arch.is_a5 and tile.space is Space.MAT and tile.frame.is_boxed and order == pitch == 1
    )
    if length > 1 and step != 1 and not is_transposing:
        return f"needs the elements of a line side by side, but its view has them {step} apart"
    if core.arch.is_a5 or tile.space is Space.ACC:
        return None
    if lines > (most := MOST_BOXED_LINES if is_boxing else MOST_COPY_LINES):
        return f"moves {lines} lines, but the library can count only {most}"
    if is_boxing:
        is_far = lines > 1 and pitch > MOST_BOXED_PITCH
        return f"has lines {pitch} elements apart, but the library can count only {MOST_BOXED_PITCH}" * is_far
    if lines > 1 and length != view_length:
        return f"has {length} valid elements in a line of {view_length}, so the library misplaces later lines"
    if tile.space is Space.MAT and (length | pitch * (lines > 1)) * tile.type.element_size % BLOCK_BYTES:
        return f"has lines that are not whole blocks of {BLOCK_BYTES} bytes, which the library cuts short"
    return None
