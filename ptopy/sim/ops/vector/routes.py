"""The order in which A2/A3 takes the repeats of a tile, which the library picks from the static types."""

from collections.abc import Callable
from enum import Enum, auto
from functools import cache

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.vector.base import VectorOp
from ptopy.dialects.pto.vector.broadcasts import ColumnCombine, RowCombine
from ptopy.dialects.pto.vector.partial import Partial
from ptopy.dialects.pto.vector.reductions import RowReduction
from ptopy.target import Arch
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS, REPEAT_BYTES


class Route(Enum):
    IN_ORDER = auto()  # of addresses
    STRIPS = auto()  # a repeat wide, each down all rows
    FIRST_STRIP = auto()  # a fault: the other columns are left out
    UNKNOWN = auto()


def passed_type(op: Operation, arch: Arch) -> TileBufType:
    """The type of the op's last tile in the C++, where a stand-in may steer the library past a fault."""
    stand_in = op.passed_dst(arch) if isinstance(op, VectorOp) else None
    return stand_in or [each.type for each in op.operands if isinstance(each.type, TileBufType)][-1]


class _Pass:
    """One op's pass over several rows of several repeats."""

    def __init__(self, op: Operation, arch: Arch, shape: tuple[int, int]) -> None:
        self.rows, self.cols = shape
        self.tiles = [each.type for each in op.operands if isinstance(each.type, TileBufType)]
        self.src, self.dst = self.tiles[0], passed_type(op, arch)
        self.lanes = REPEAT_BYTES // max(self.src.element_size, self.dst.element_size)

    def by_rows(self) -> Route:
        """The whole repeats of each row in turn, and then one strip for the rest of all rows."""
        return Route.STRIPS if self.cols % self.lanes else Route.IN_ORDER

    def binary(self) -> Route:
        """a2a3/TBinOp.hpp."""
        return Route.IN_ORDER if all(each.cols == self.cols for each in self.tiles) else self.by_rows()

    def with_scalar(self) -> Route:
        """a2a3/TBinSOp.hpp."""
        return self._of_one_source(max(self.src.rows, self.dst.rows), self.dst.rows)

    def unary(self) -> Route:
        """a2a3/TUnaryOp.hpp."""
        if self.src.shape == self.dst.shape and (self.cols == self.dst.cols or self.rows == 1):
            return Route.IN_ORDER
        return self._of_one_source(self.dst.rows, max(self.src.rows, self.dst.rows))

    def _of_one_source(self, few_rows: int, many_rows: int) -> Route:
        pair = self.src, self.dst
        if all(each.valid_cols == each.cols for each in pair) or few_rows <= self.dst.cols // self.lanes:
            return Route.IN_ORDER
        if many_rows <= MOST_REPEATS and not any(map(has_long_rows, pair)):
            return Route.STRIPS
        # It compares the rows with the lanes, where it means the columns.
        return self.by_rows() if self.dst.rows > self.lanes else Route.FIRST_STRIP

    def with_column(self) -> Route:
        """a2a3/TRowExpandBinOp.hpp goes by rows when there are fewer of them than strips."""
        is_flat = self.cols // self.lanes > self.rows or any(map(has_long_rows, [*self.tiles[:2], self.dst]))
        return Route.IN_ORDER if is_flat else Route.STRIPS

    def with_row(self) -> Route:
        """a2a3/TColExpandBinOp.hpp."""
        return Route.STRIPS if self.dst.valid_cols == self.dst.cols else Route.IN_ORDER

    def in_strips(self) -> Route:
        """a2a3/TRowReduceOps.hpp and TPartOp.hpp."""
        return Route.STRIPS

    def in_order(self) -> Route:
        return Route.IN_ORDER


def has_long_rows(tile: TileBufType) -> bool:
    """Whether one repeat cannot step from a row to the next."""
    return tile.cols * tile.element_size // BLOCK_BYTES > MOST_REPEATS


_FAMILIES: dict[Callable[[_Pass], Route], tuple[type[Operation], ...]] = {
    _Pass.binary: (
        *(pto.TAddOp, pto.TSubOp, pto.TMulOp, pto.TDivOp, pto.TMaxOp, pto.TMinOp),
        *(pto.TAddCOp, pto.TSubCOp, pto.TAddSCOp, pto.TSubSCOp, pto.TAddReluOp),
    ),
    _Pass.by_rows: (
        *(pto.TAndOp, pto.TOrOp, pto.TXorOp, pto.TAndSOp, pto.TOrSOp, pto.TXorSOp),
        *(pto.TCvtOp, pto.TGatherBOp),
    ),
    _Pass.with_scalar: (
        *(pto.TAddSOp, pto.TSubSOp, pto.TMulSOp, pto.TDivSOp, pto.TMaxSOp, pto.TMinSOp, pto.TNegOp),
        *(pto.TRecipOp, pto.TLReluOp, pto.TShlSOp, pto.TShrSOp, pto.TAxpyOp),
    ),
    _Pass.unary: (pto.TAbsOp, pto.TExpOp, pto.TLogOp, pto.TSqrtOp, pto.TRsqrtOp, pto.TNotOp, pto.TReluOp),
    _Pass.with_column: (RowCombine,),
    _Pass.with_row: (ColumnCombine,),
    _Pass.in_strips: (RowReduction, Partial),
    _Pass.in_order: (
        *(pto.TExpandSOp, pto.TRowExpandOp, pto.TColExpandOp, pto.TCmpOp, pto.TCmpSOp, pto.TSelOp),
        *(pto.TSelSOp, pto.TColSumOp, pto.TColProdOp, pto.TColMaxOp, pto.TColMinOp, pto.TPReluOp, pto.TCiOp),
        *(pto.TRemOp, pto.TRemSOp, pto.TFmodOp, pto.TFmodSOp, pto.TGatherOp, pto.TSort32Op, pto.TMrgSortOp),
        *(pto.TMovOp, pto.TExtractOp, pto.TInsertOp, pto.TFillPadOp, pto.TConcatOp, pto.TTransOp),
    ),
}


@cache
def _rule_of(cls: type[Operation]) -> Callable[[_Pass], Route] | None:
    return next((rule for rule, classes in _FAMILIES.items() if issubclass(cls, classes)), None)


def route_of(op: Operation, arch: Arch, shape: tuple[int, int]) -> tuple[Route, int]:
    """The route over this valid shape, and the repeats in a row."""
    rule = _rule_of(type(op))
    if rule is None:
        return Route.UNKNOWN, 0
    sweep = _Pass(op, arch, shape)
    strips = -(-sweep.cols // sweep.lanes)
    route = rule(sweep) if strips > 1 else Route.IN_ORDER
    return Route.IN_ORDER if route is Route.STRIPS and sweep.rows == 1 else route, strips
