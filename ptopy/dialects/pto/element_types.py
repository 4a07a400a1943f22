"""The low-precision element types that MLIR lacks."""

from xdsl.ir import TypeAttribute

from ptopy.dialects.utils.attributes import Interned, register_scalar_type


class _ElementType(Interned, TypeAttribute):
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        register_scalar_type(cls())


class F8E8M0Type(_ElementType):
    name = "pto.f8E8M0"


class HiF8Type(_ElementType):
    name = "pto.hif8"


class F4E1M2x2Type(_ElementType):
    name = "pto.f4E1M2x2"


class F4E2M1x2Type(_ElementType):
    name = "pto.f4E2M1x2"


class HiF8x2Type(_ElementType):
    name = "pto.hif8x2"


class BF16x2Type(_ElementType):
    name = "pto.bf16x2"
