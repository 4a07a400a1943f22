"""Strided views of GM."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.printer import Printer
from xdsl.traits import ConditionallySpeculatable, EffectInstance

from ptopy.dialects.pto.base import PARTITION_VIEW, PTR, TENSOR_VIEW, VIEW, PtoOp
from ptopy.dialects.pto.enums import LAYOUT
from ptopy.dialects.pto.handles import is_moved
from ptopy.dialects.pto.rules import in_space, may_equal, same_dtype
from ptopy.dialects.pto.transfers import TLoadOp, TPrefetchOp, TStoreOp
from ptopy.dialects.pto.types import PartitionTensorViewType, ViewType, element_count, shape_text
from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import SEGMENTED, operand_def, opt_prop_def, result_def, var_operand_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traits import Mergeable, Removable
from ptopy.dialects.utils.traversal import constant_of, users
from ptopy.target import Arch, Space


class PureUnlessMoved(Mergeable, ConditionallySpeculatable):
    """A view is a function of its operands, until an op points it or its source at other bytes."""

    @classmethod
    def is_speculatable(cls, op: Operation) -> bool:
        return not (is_moved(op.operands[0]) or is_moved(op.results[0]))

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        return set() if cls.is_speculatable(op) else Removable.get_effects(op)


class ViewOp(PtoOp):
    """An op that needs only the description of its view operand, and no C++ object."""

    def check_rank(self, type_: ViewType, **groups: Sequence[SSAValue]) -> None:
        for name, group in groups.items():
            if len(group) != len(type_.shape):
                raise self.error(
                    f"expects {len(type_.shape)} {name}, one for each axis of {type_}, got {len(group)}"
                )


@irdl_op_definition
class MakeTensorViewOp(ViewOp):
    """A view from a pointer, extents and strides in elements."""

    name = "pto.make_tensor_view"
    ptr = operand_def(PTR)
    shape = var_operand_def(INDEX)
    strides = var_operand_def(INDEX)
    result = result_def(TENSOR_VIEW)
    traits = traits_def(PureUnlessMoved())
    irdl_options = SEGMENTED
    layout = opt_prop_def(LAYOUT)

    SYNTAX = " $ptr, shape = [$shape], strides = [$strides] attr-dict : type(result)"
    RULES = [in_space("ptr", Space.GM), same_dtype("ptr result")]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        self.check_rank(self.result.type, extents=self.shape, strides=self.strides)
        if self.layout and (typed := self.result.type.layout) not in (None, self.layout.data):
            raise self.error(
                f"has a layout mismatch: {self.layout.data} as an attribute, and {typed} in its type"
            )

    def view_source(self) -> SSAValue:
        return self.ptr


@irdl_op_definition
class PartitionViewOp(ViewOp):
    """A window on a view. It keeps the strides of its source, and its axes too, whatever its type lists."""

    name = "pto.partition_view"
    source = operand_def(VIEW)
    offsets = var_operand_def(INDEX)
    sizes = var_operand_def(INDEX)
    result = result_def(PARTITION_VIEW)
    traits = traits_def(PureUnlessMoved())
    irdl_options = SEGMENTED

    SYNTAX = " $source, offsets = [$offsets], sizes = [$sizes] attr-dict : type(source)"
    RULES = [same_dtype("source result")]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.SYNTAX + "[? -> type(result)?]")
        source = parsed.types["source"][0]
        if "result" not in parsed.types and isinstance(source, ViewType):
            parsed.uses_context = True
            parsed.types["result"] = [
                _implied_type(source, [parsed.value(size) for size in parsed.operands["sizes"]])
            ]
        elif "result" not in parsed.types:
            parsed.parser.raise_error(f"'{cls.name}' op expects a view, got {source}", parsed.start)

    def print(self, printer: Printer) -> None:
        implied = _implied_type(self.source.type, self.sizes) is self.result.type
        write(printer, self, self.SYNTAX if implied else self.SYNTAX + " -> type(result)")

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        self.check_rank(self.source.type, offsets=self.offsets, sizes=self.sizes)

    @property
    def regroups_axes(self) -> bool:
        """Whether its type drops, adds or merges axes."""
        return len(self.result.type.shape) != len(self.sizes)

    @property
    def stated_shape(self) -> tuple[int | None, ...]:
        """What its type says of each axis of the source."""
        stated, axes = self.result.type.shape, len(self.sizes)
        return stated if len(stated) == axes else (None,) * axes

    def verify_context(self, arch: Arch) -> None:
        sizes, stated = self.sizes, self.result.type.shape
        if len(stated) != len(sizes):
            self._check_regrouped()
            stated = self.stated_shape
        for axis, (offset, size, declared, whole) in enumerate(
            zip(self.offsets, sizes, stated, self.source.type.shape, strict=True)
        ):
            start, extent = constant_of(offset), constant_of(size)
            if (start or 0) < 0 or (extent or 0) < 0:
                raise self.error(f"expects no negative offset or size, got one on axis {axis}")
            if whole is not None and extent and (start or 0) + extent > whole:
                found = f"{extent}" if start is None else f"{extent} from {start}"
                raise self.error(f"expects a window within the extent {whole} of axis {axis}, got {found}")
            if not may_equal(extent, declared):
                raise self.error(
                    f"expects size {extent} on axis {axis} to match the result type, which has {declared}"
                )

    def _check_regrouped(self) -> None:
        sizes, stated = [constant_of(size) for size in self.sizes], self.result.type.shape
        if not may_equal(count := element_count(sizes), element_count(stated)):
            raise self.error(f"expects a result of {count} elements, got {shape_text(stated)}")
        if not (sizes and stated and may_equal(sizes[-1], stated[-1])):
            raise self.error(f"expects a result that keeps the last axis as it is, got {self.result.type}")
        for user in users(self.result):
            if not isinstance(user, TLoadOp | TStoreOp | TPrefetchOp):
                problem = self.error(
                    f"expects a result with the {len(sizes)} axes of its source for '{user.name}'",
                    "only loads and stores take a window whose type has other axes",
                )
                raise problem.note("it is used here", place_of(user))

    def view_source(self) -> SSAValue:
        return self.source


def _implied_type(source: ViewType, sizes: Sequence[SSAValue]) -> PartitionTensorViewType:
    extents = tuple(None if (known := constant_of(size)) is None or known < 0 else known for size in sizes)
    return PartitionTensorViewType(source.dtype, extents, source.layout)
