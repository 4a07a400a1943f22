"""Writes each view's layout into the IR, and reports views that the library would misread."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import LAYOUT
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import ViewType
from ptopy.dialects.pto.view_layouts import Geometry, transfers_through, windows_on
from ptopy.dialects.pto.views import MakeTensorViewOp
from ptopy.dialects.utils.properties import BOOL, unwrap
from ptopy.dialects.utils.traversal import constant_of, users, walk
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.layouts.carried_layouts import carry_layouts

_INFERRED = "pto.inferred_layout"


class InferLayout(Pass):
    """Label each view of GM as ND, DN, NZ or MX scales, from its strides and the tiles that it fills."""

    name = "pto-infer-layout"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        views = [op for op in walk(module) if type(op) is MakeTensorViewOp]
        for view in views:
            _label(view, ctx)
        if any(unwrap(view.layout) != "nd" and _is_handed_on(view.result) for view in views):
            carry_layouts(module)


def _is_handed_on(view: SSAValue) -> bool:
    values = [view, *(window.result for window in windows_on(view))]
    return any(not isinstance(user, PtoOp) for value in values for user in users(value))


def _label(view: MakeTensorViewOp, ctx: PassContext) -> None:
    geometry = Geometry(view)
    transfers = list(transfers_through(view.result))
    marks: dict[str, Attribute] = {}
    if (layout := unwrap(view.layout) or view.result.type.layout) is None:
        layout = geometry.layout([tile for _, tile in transfers])
        marks[_INFERRED] = view.attributes[_INFERRED] = BOOL.wrap(True)
    else:
        geometry.check(layout)
    if layout == "nz":
        _check_whole_fractals(view.result, geometry)
    marks["layout"] = view.layout = LAYOUT.wrap(layout)
    for transfer, tile in transfers:
        if "layout" not in transfer.attributes:
            transfer.attributes.update(marks)
        if doubt := _misreading(transfer, tile, layout, geometry):
            ctx.warn(transfer, doubt)


def _misreading(transfer: Operation, tile: TileBufType, layout: str, geometry: Geometry) -> str:
    """How the library would take the view otherwise than its numbers say, if it would."""
    shape = next(value.type.shape for value in transfer.operands if isinstance(value.type, ViewType))
    if layout not in ("nd", "dn") or min(len(shape), len(geometry.strides)) < 1 + (layout == "dn"):
        return ""
    axis = -1 if layout == "nd" else -2
    if (stride := geometry.strides[axis]) not in (None, 1) and shape[axis] != 1:
        return f"uses a {layout} view whose inner stride is {stride}, but the NPU copies adjacent elements"
    if tile.library_units != (1, 1) and shape[axis] is not None and shape[axis] == tile.valid_shape[axis]:
        return "uses a view that counts FP4 pairs, but the library counts its extents and strides in halves"
    return ""


def _check_whole_fractals(view: SSAValue, geometry: Geometry) -> None:
    for window in windows_on(view):
        for offset, size, whole in zip(
            window.offsets[-2:], window.sizes[-2:], geometry.shape[-2:], strict=True
        ):
            if constant_of(offset) != 0 or constant_of(size) != whole:
                raise window.error(
                    "cannot cut an nz view inside a fractal", "keep the last two axes whole, from offset 0"
                )
