"""Loads and stores of the rows or elements of a table in GM that a list of indices names."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.dialects.pto.base import TILE, VIEW, PipeEffects, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.extents import valid_at
from ptopy.dialects.pto.gather import BYTE_FLOATS, SCALAR_ROUND_TRIP, WORDS
from ptopy.dialects.pto.rules import dtypes, in_space, may_equal, on_a3, on_a5, row_major, same_dtype
from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR, TileBufType
from ptopy.dialects.pto.types import element_count, shape_text
from ptopy.dialects.pto.vector.lints import NO_BUILD, library_lacks, library_wants_rows, when, writes_blocks
from ptopy.dialects.pto.vector.rules import unboxed
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.format import write
from ptopy.target import Arch, Pipe, Space

_COALESCE = Enum[str]("coalesce")
_OTHER_PIPES = (Pipe.V, Pipe.MTE2, Pipe.MTE3)
# On A2/A3 the scalar unit reads the indices, so the library joins it to every other pipe, before and after.
_A3_EVENTS = [(a, b, 0) for other in _OTHER_PIPES for a, b in ((Pipe.S, other), (other, Pipe.S))]
_ATOMIC_TYPES = {"add": "i32 ui32 f16 bf16 f32", "max": "i32 ui32 f32", "min": "i32 ui32 f32"}


def _rows_of_the_table(op: MGatherOp | MScatterOp, arch: Arch) -> None:
    """a5/MGather.hpp and a5/MScatter.hpp step through the table by the valid width of the tile."""
    width, cols = op.mem.type.shape[-1], valid_at(op, op.tile)[1]
    if op.by_rows and op.tile.type.space is Space.VEC and cols and not may_equal(width, cols):
        raise op.error(
            f"moves whole rows of mem on {arch}, but they have {width} columns and the tile {cols}"
        )


def _guess_holds(op: MScatterOp, arch: Arch) -> None:
    """The types choose between rows and elements, but only the valid shapes tell."""
    src, idx = (valid_at(op, tile) for tile in (op.src, op.idx))
    by_rows = (1, src[0]) if op.idx.type.blayout == ROW_MAJOR else (src[0], 1)
    if op.coalesce is None and 0 not in src and not all(map(may_equal, idx, by_rows if op.by_rows else src)):
        raise op.error(
            f"is taken to scatter {'rows' if op.by_rows else 'elements'}, but idx has {shape_text(idx)} valid"
            f" elements for a src of {shape_text(src)}",
            "state coalesce",
        )


def _atomic_on_a3(op: MScatterOp, arch: Arch) -> None:
    kind = op.scatter_atomic_op.data
    if kind in ("max", "min"):
        raise op.error(f"has an atomic {kind}, but the {arch} library only adds: {NO_BUILD}")
    if kind == "add":
        library_lacks("src", a3="ui32")(op, arch)


class TableTransfer(TileOp):
    """Subclasses have the operands `mem` and `idx`."""

    IN_PLACE, IGNORES_ROWS = False, True
    RULES = [dtypes("mem", f"i8 ui8 {WORDS} bf16", a5=BYTE_FLOATS), dtypes("idx", "i32 ui32")]
    LINTS = [on_a3(library_wants_rows("idx")), on_a5(_rows_of_the_table)]

    @property
    def tile(self) -> SSAValue[TileBufType]:
        raise NotImplementedError

    @property
    def by_rows(self) -> bool:
        raise NotImplementedError

    @property
    def is_one_element(self) -> bool:
        """A5 leaves this case to the scalar unit."""
        return not self.by_rows and self.tile.type.valid_shape == (1, 1)

    def pipe(self, arch: Arch) -> Pipe:
        return self.pipe_effects(arch)[0].pipe

    def indexes_rows(self, idx: TileBufType) -> bool:
        rows = self.tile.type.valid_rows
        return all(map(may_equal, idx.valid_shape, (1, rows) if idx.blayout == ROW_MAJOR else (rows, 1)))

    def check_vector_form(self, name: str, idx: TileBufType, arch: Arch) -> None:
        if not isinstance(idx, TileBufType):
            raise self.error(f"expects idx to be a tile when {name} is in vec, got {idx}")
        in_space(f"{name} idx", Space.VEC)(self, arch)
        row_major(name)(self, arch)
        unboxed(f"{name} idx")(self, arch)
        rows, found = shape_text(self.tile.type.valid_shape[:1]), shape_text(idx.valid_shape)
        if self.by_rows and not self.indexes_rows(idx):
            raise self.error(
                f"expects idx to be 1x{rows} row_major or {rows}x1 col_major for coalesce = row, "
                f"got {found} {idx.blayout}"
            )
        if not self.by_rows and not all(map(may_equal, idx.valid_shape, self.tile.type.valid_shape)):
            wanted = shape_text(self.tile.type.valid_shape)
            raise self.error(f"expects idx to have the valid shape {wanted} for coalesce = elem, got {found}")


@irdl_op_definition
class MGatherOp(TableTransfer):
    """`dst[i, :] = mem[idx[i], :]` by rows, or `dst[i, j] = mem.flat[idx[i, j]]` by elements."""

    name = "pto.mgather"
    mem = operand_def(VIEW, READ)
    idx = operand_def(TILE | VIEW, READ)
    dst = operand_def(TILE, WRITE)
    gm_scratch = opt_operand_def(VIEW)
    coalesce = prop_def(_COALESCE)
    gather_oob = prop_def(Enum[str]("gather_oob"), "undefined", prop_name="gatherOob")

    RULES = [*TableTransfer.RULES, in_space("dst", Space.VEC, Space.MAT), same_dtype("mem dst gm_scratch")]
    LINTS = [
        *TableTransfer.LINTS,
        when(lambda op: op.by_rows and op.dst.type.space is Space.VEC, writes_blocks),
    ]

    @property
    def tile(self) -> SSAValue[TileBufType]:
        return self.dst

    @property
    def by_rows(self) -> bool:
        return self.coalesce.data == "row"

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        into_mat = self.dst.type.space is Space.MAT
        if (self.gm_scratch is not None) != (into_mat and not self.by_rows):
            raise self.error("expects a scratch view exactly when it gathers elements into mat")
        if into_mat:
            self._check_cube_form()
        else:
            self.check_vector_form("dst", self.idx.type, arch)

    def _check_cube_form(self) -> None:
        dst = self.dst.type
        if isinstance(self.idx.type, TileBufType):
            raise self.error("expects idx to be a view when dst is in mat: the Cube core cannot read vec")
        if (dst.blayout, dst.slayout, dst.fractal) != (COL_MAJOR, ROW_MAJOR, 512):
            raise self.error(
                f"expects dst in mat to be col_major with row_major boxes of 512 bytes, got {dst}"
            )
        if any(extent % box for extent, box in zip(dst.shape, dst.box, strict=True)):
            raise self.error(
                f"expects dst to be whole {shape_text(dst.box)} boxes, got {shape_text(dst.shape)}"
            )
        room = element_count(self.gm_scratch.type.shape) if self.gm_scratch else None
        if room is not None and room < prod(dst.shape):
            raise self.error(f"expects scratch to hold the {prod(dst.shape)} elements of dst, got {room}")

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        mem, idx, dst = self.mem, self.idx, self.dst
        if self.gm_scratch is not None:
            return PipeEffects(Pipe.S, [idx, mem], [self.gm_scratch]), PipeEffects(
                Pipe.MTE2, [self.gm_scratch], [dst]
            )
        if arch.is_a5 and dst.type.space is Space.VEC:
            return (PipeEffects(Pipe.S if self.is_one_element else Pipe.V, [mem, idx], [dst]),)
        if not self.by_rows:
            return (PipeEffects(Pipe.S, [mem, idx], [dst]),)
        zeroed = [dst] if self.gather_oob.data == "zero" and dst.type.space is Space.VEC else []
        return PipeEffects(Pipe.S, [idx], zeroed), PipeEffects(Pipe.MTE2, [mem], [dst])

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        if self.dst.type.space is Space.MAT:
            return [(Pipe.S, Pipe.MTE2, 0)]
        if arch.is_a5:
            return SCALAR_ROUND_TRIP if self.is_one_element else ()
        return _A3_EVENTS + ([(Pipe.MTE2, Pipe.V, 0), (Pipe.MTE2, Pipe.MTE3, 0)] if self.by_rows else [])


@irdl_op_definition
class MScatterOp(TableTransfer):
    """`mem[idx[i], :] = src[i, :]` by rows, or `mem.flat[idx[i, j]] = src[i, j]` by elements."""

    name = "pto.mscatter"
    src = operand_def(TILE, READ)
    idx = operand_def(TILE, READ)
    mem = operand_def(VIEW, WRITE)
    coalesce = opt_prop_def(_COALESCE)
    scatter_atomic_op = prop_def(Enum[str]("scatter_atomic_op"), "none", prop_name="scatterAtomicOp")
    scatter_oob = prop_def(Enum[str]("scatter_oob"), "undefined", prop_name="scatterOob")
    scatter_conflict = opt_prop_def(Enum[str]("scatter_conflict"), prop_name="scatterConflict")

    OUTS = "mem"
    RULES = [*TableTransfer.RULES, same_dtype("src mem")]
    LINTS = [_guess_holds, *TableTransfer.LINTS, on_a3(_atomic_on_a3)]

    @property
    def tile(self) -> SSAValue[TileBufType]:
        return self.src

    @property
    def by_rows(self) -> bool:
        """With no `coalesce`, if the type of `idx` allows it and does not have an index for each element."""
        if self.coalesce is not None:
            return self.coalesce.data == "row"
        idx = self.idx.type
        pairs_up = idx.shape == self.src.type.shape and idx.rows > 1 and idx.valid_rows is None
        return self.indexes_rows(idx) and not pairs_up

    def print(self, printer: Printer) -> None:
        """PTOAS prints scatterConflict last, and not in sorted order."""
        if self.attributes or self.scatter_conflict is None or self.scatter_oob.data == "undefined":
            super().print(printer)
            return
        write(printer, self, self.syntax().removesuffix("attr-dict"))
        keys = [
            prop.key for name, prop in self.fields.properties.items() if getattr(self, name) != prop.default
        ]
        printer.print_string(f" {{{', '.join(f'{key} = {self.properties[key]}' for key in keys)}}}")

    @property
    def stated_options(self) -> int:
        """How many of its atomic op, bounds and conflict settings are left without the trailing defaults."""
        if self.scatter_conflict is not None:
            return 3
        return 2 if self.scatter_oob.data != "undefined" else int(self.scatter_atomic_op.data != "none")

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.coalesce is None and self.stated_options:
            raise self.error("expects coalesce along with scatterAtomicOp, scatterOob or scatterConflict")
        if self.scatter_conflict is not None and not arch.is_a5:
            raise self.error(f"expects scatterConflict only on A5, but the target is {arch}")
        if allowed := _ATOMIC_TYPES.get(self.scatter_atomic_op.data):
            narrow = " i8 i16" if self.scatter_atomic_op.data == "add" and not arch.is_a5 else ""
            dtypes("src", allowed + narrow)(self, arch)
        self.check_vector_form("src", self.idx.type, arch)

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        if arch.is_a5 or not self.by_rows:
            pipe = Pipe.V if arch.is_a5 and not self.is_one_element else Pipe.S
            return (PipeEffects(pipe, [self.src, self.idx], [self.mem]),)
        return PipeEffects(Pipe.S, [self.idx]), PipeEffects(Pipe.MTE3, [self.src], [self.mem])

    def dirties_cache(self) -> bool:
        """The library flushes none of the scalar unit's stores (a2a3/MScatter.hpp, a5/MScatter.hpp)."""
        return any(effect.pipe is Pipe.S and effect.writes for effect in self.pipe_effects(arch_of(self)))

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        if arch.is_a5:
            return SCALAR_ROUND_TRIP if self.is_one_element else ()
        return _A3_EVENTS + ([(Pipe.MTE3, Pipe.V, 0), (Pipe.MTE3, Pipe.MTE2, 0)] if self.by_rows else [])
