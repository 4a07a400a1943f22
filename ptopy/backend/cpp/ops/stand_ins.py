"""Forms that get around a limit of the library: a tile under another type, and a call for its CPU mode."""

from collections.abc import Callable

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import cast
from ptopy.backend.cpp.writer import Writer
from ptopy.dialects.pto.tile_type import TileBufType


def stand_in(cpp: Writer, value: SSAValue[TileBufType], as_type: TileBufType | None) -> SSAValue | str:
    """A tile of that type with the bytes and the valid shape of `value`."""
    if as_type is None or as_type is value.type:
        return value
    extents = zip(as_type.valid_shape, ("GetValidRow()", "GetValidCol()"), strict=True)
    dynamic = [cpp.member(value, getter) for static, getter in extents if static is None]
    name = cpp.names.fresh(f"{value.name_hint or 'tile'}_view")
    cpp.line(f"{cpp.type(as_type)} {name}{f'({cpp.arguments(dynamic)})' if dynamic else ''};")
    cpp.call("TASSIGN", name, cast("uint64_t", cpp.member(value, "data()")))
    return name


def typed_like(cpp: Writer, value: SSAValue[TileBufType], model: SSAValue[TileBufType]) -> SSAValue | str:
    """For a call that has one type for both. Tiles with different strides stay, and `pto-lint` says so."""
    return stand_in(cpp, value, model.type if model.type.has_layout_of(value.type) else None)


def cpu_or_npu(cpp: Writer, on_cpu: Callable[[], None], on_npu: Callable[[], None]) -> None:
    cpp.directive("#if defined(__CPU_SIM)")
    on_cpu()
    cpp.directive("#else")
    on_npu()
    cpp.directive("#endif")
