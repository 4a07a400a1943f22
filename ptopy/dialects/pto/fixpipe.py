"""What the copies share. Those that leave the accumulator can convert, scale and rectify on the way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.ir import SSAValue

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import PtoOp, Rule, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, in_space, legal_copy
from ptopy.dialects.utils.fields import opt_prop_def, prop_def
from ptopy.dialects.utils.properties import unwrap
from ptopy.target import Arch, Core, Pipe, Space

NO_RELU = "no_relu"
UNBUILT = "which the library refuses, so the C++ will not build"
FP8 = "f8E4M3 f8E4M3FN f8E5M2"
FP4 = "!pto.f4E1M2x2 !pto.f4E2M1x2"
LOW_PRECISION = f"{FP8} !pto.hif8 !pto.f8E8M0 {FP4}"

# What a scaled copy out of the accumulator can make, by the accumulator's type.
_SCALED: dict[str, Rule] = {
    "f32": dtypes("dst", "i8 ui8", a5="f16 bf16 f32 !pto.hif8 f8E4M3 f8E4M3FN"),
    "i32": dtypes("dst", "i8 ui8 f16", a5="bf16"),
}
_ACCUMULATED = dtypes("src", "f32 i32")
_SCALES_IN_PLACE = in_space("fp", Space.SCALING)


def no_result(op: PtoOp, arch: Arch) -> None:
    if op.results:
        raise op.error("expects no result: it writes into dst", "drop the result, and use dst in its place")


def fixpipe_options(op: Copy, arch: Arch) -> None:
    """Scales and ReLU exist only on the way out of the accumulator."""
    if op.fp is not None and op.pre_quant_scalar is not None:
        raise op.error("expects fp or preQuantScalar, not both")
    if op.scale is None and op.relu_pre_mode.data == NO_RELU:
        return
    if (space := op.src.type.space) is not Space.ACC:
        option = "fp" if op.fp is not None else "reluPreMode" if op.scale is None else "preQuantScalar"
        raise op.error(f"expects src to be in acc when {option} is given, got {space}")
    _ACCUMULATED(op, arch)
    _SCALES_IN_PLACE(op, arch)


def relu_of_the_library(op: Copy, arch: Arch) -> None:
    if op.relu_pre_mode.data not in (NO_RELU, "normal_relu"):
        raise op.error(
            f"asks for {op.relu_pre_mode.data}, which the library lacks, so the C++ will not build",
            "use no_relu or normal_relu",
        )


def scaled_dtypes(op: Copy, arch: Arch) -> None:
    _ACCUMULATED(op, arch)
    _SCALED[op.src.type.dtype.replace("si", "i")](op, arch)


def same_element_size(op: Any, arch: Arch) -> None:
    source, target = op.src.type, op.dst.type
    if source.element_size != target.element_size:
        raise op.error(
            f"expects src and dst to have the same element size, got {source.dtype} and {target.dtype}"
        )


def by_route(routes: Mapping[tuple[Space, Space], Sequence[Rule]]) -> Rule:
    """The op serves these pairs of spaces, where the hardware has them, each with rules of its own."""

    def rule(op: Any, arch: Arch) -> None:
        legal_copy(op, arch)
        route = op.src.type.space, op.dst.type.space
        if route not in routes:
            served = either([f"{start} to {end}" for start, end in routes if (start, end) in arch.copies])
            raise op.error(f"expects to copy {served} on {arch}, got {route[0]} to {route[1]}")
        for check in routes[route]:
            check(op, arch)

    return rule


def acc_to_vec_mode(op: LocalCopy, arch: Arch) -> None:
    mode, source, target = unwrap(op.acc_to_vec_mode), op.src.type.space, op.dst.type.space
    if mode is not None and (source, target) != (Space.ACC, Space.VEC):
        raise op.error(f"expects accToVecMode only on a copy from acc to vec, got {source} to {target}")
    if mode is not None and mode.startswith("dual") and op.scale is not None:
        raise op.error(f"expects a single_mode accToVecMode when it scales, got {mode}")


def _halves_keep_their_type(op: LocalCopy, arch: Arch) -> None:
    """a5/common.hpp"""
    if (unwrap(op.acc_to_vec_mode) or "").startswith("dual") and op.src.type.dtype != op.dst.type.dtype:
        raise op.error(f"converts to {op.dst.type.dtype} in a dual mode, {UNBUILT}", "use a single_mode")


class Copy(TileOp):
    """`fp` holds a scale for each column, and `pre_quant_scalar` one for all."""

    if TYPE_CHECKING:
        src: SSAValue[Any]
        dst: SSAValue[Any]
        fp: SSAValue[Any] | None
        pre_quant_scalar: SSAValue | None
    relu_pre_mode = prop_def(Enum[str]("relu_pre_mode"), NO_RELU, prop_name="reluPreMode")

    LINTS: ClassVar[Sequence[Rule]] = [relu_of_the_library]

    @property
    def scale(self) -> SSAValue | None:
        return self.pre_quant_scalar if self.fp is None else self.fp

    def pipe(self, arch: Arch) -> Pipe:
        return arch.copies[self.src.type.space, self.dst.type.space]

    def core(self, arch: Arch) -> Core | None:
        """A copy between cores is issued by the one that holds the source."""
        return self.src.type.space.core  # type: ignore[no-any-return]


class LocalCopy(Copy):
    """A copy between two tiles."""

    acc_to_vec_mode = opt_prop_def(Enum[str]("acc_to_vec_mode"), prop_name="accToVecMode")

    IN_PLACE = False
    LINTS: ClassVar[Sequence[Rule]] = [relu_of_the_library, _halves_keep_their_type]

    def pipe(self, arch: Arch) -> Pipe:
        """MX scales go where the matrices go, and not to the fixpipe's buffer."""
        return Pipe.MTE1 if self.dst.type.holds_mx_scales else super().pipe(arch)
