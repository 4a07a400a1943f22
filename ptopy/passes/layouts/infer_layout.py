"""Writes each view's layout into the IR, and reports views that the library would misread."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import LAYOUT
from ptopy.dialects.pto.fixpipe import UNBUILT
from ptopy.dialects.pto.marks import EMITC, backend_of
from ptopy.dialects.pto.view_layouts import Geometry, transfers_through, windows_on
from ptopy.dialects.pto.views import MakeTensorViewOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.properties import BOOL, unwrap
from ptopy.dialects.utils.traversal import constant_of, users
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.layouts.carried_layouts import carry_layouts
from ptopy.passes.layouts.transfer_limits import misreadings
from ptopy.target import A3, Arch

_INFERRED = "pto.inferred_layout"


class InferLayout(Pass):
    """Label each view of GM as ND, DN, NZ or MX scales, from its strides and the tiles that it fills."""

    name = "pto-infer-layout"
    keeps_census = True

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        views = ctx.census(module).of(MakeTensorViewOp)
        block, arch = None, A3
        for view in views:
            if view.parent is not block:
                block, arch = view.parent, arch_of(view)
            _label(view, arch, ctx)
        if any(unwrap(view.layout) != "nd" and _is_handed_on(view.result) for view in views):
            carry_layouts(module)
            ctx.censuses.forget()


def _is_handed_on(view: SSAValue) -> bool:
    values = [view, *(window.result for window in windows_on(view))]
    return any(not isinstance(user, PtoOp) for value in values for user in users(value))


def _label(view: MakeTensorViewOp, arch: Arch, ctx: PassContext) -> None:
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
        for doubt in misreadings(transfer, tile, layout, geometry, arch):
            if UNBUILT not in doubt or _is_cpp(view, ctx):
                ctx.warn(transfer, doubt)
                break


def _is_cpp(op: Operation, ctx: PassContext) -> bool:
    return backend_of(op, ctx.options.backend) == EMITC


def _check_whole_fractals(view: SSAValue, geometry: Geometry) -> None:
    for window in windows_on(view):
        for offset, size, whole in zip(
            window.offsets[-2:], window.sizes[-2:], geometry.shape[-2:], strict=True
        ):
            if constant_of(offset) != 0 or constant_of(size) != whole:
                raise window.error(
                    "cannot cut an nz view inside a fractal", "keep the last two axes whole, from offset 0"
                )
