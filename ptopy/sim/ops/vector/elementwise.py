"""Ops that work element by element, over the valid shape of `dst`."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.vector.base import VectorOp
from ptopy.sim.dtypes import Array, numpy_dtype, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import by_class, divide, operand, power
from ptopy.sim.ops.vector.fills import check_fill
from ptopy.sim.ops.vector.library import (
    drain,
    goes_wrong,
    misuses,
    on_scalar_unit,
    pitch,
    rest_of,
    use_scratch,
    use_scratch_rows,
)
from ptopy.sim.ops.vector.overlaps import keep_apart, keep_in_step
from ptopy.sim.ops.vector.routes import Route, passed_type, route_of
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import DTYPES, Pipe
from ptopy.target.units import BLOCK_BYTES, REPEAT_BYTES

_FUNCTIONS = by_class(
    (np.add, pto.TAddOp, pto.TAddSOp),
    (np.subtract, pto.TSubOp, pto.TSubSOp),
    (np.multiply, pto.TMulOp, pto.TMulSOp),
    (divide, pto.TDivOp, pto.TDivSOp),
    (np.maximum, pto.TMaxOp, pto.TMaxSOp),
    (np.minimum, pto.TMinOp, pto.TMinSOp),
    (np.bitwise_and, pto.TAndOp, pto.TAndSOp),
    (np.bitwise_or, pto.TOrOp, pto.TOrSOp),
    (np.bitwise_xor, pto.TXorOp, pto.TXorSOp),
    (np.left_shift, pto.TShlOp, pto.TShlSOp),
    (np.right_shift, pto.TShrOp, pto.TShrSOp),
    (power, pto.TPowOp, pto.TPowSOp),
    (np.mod, pto.TRemOp, pto.TRemSOp),
    (np.fmod, pto.TFmodOp, pto.TFmodSOp),
    (np.abs, pto.TAbsOp),
    (np.negative, pto.TNegOp),
    (np.invert, pto.TNotOp),
    (np.exp, pto.TExpOp),
    (np.log, pto.TLogOp),
    (np.sqrt, pto.TSqrtOp),
    (lambda x: 1 / np.sqrt(x), pto.TRsqrtOp),
    (lambda x: divide(np.ones_like(x), x), pto.TRecipOp),
    (lambda x: np.maximum(x, 0), pto.TReluOp),
    (lambda x, slope: np.where(x > 0, x, x * slope), pto.TLReluOp, pto.TPReluOp),
    (np.add, pto.TAddCOp, pto.TAddSCOp, pto.TAddReluOp),
    (np.subtract, pto.TSubCOp, pto.TSubSCOp),
)
# a2a3/TAddS.hpp and its like return at once if the two valid shapes differ.
_WANT_EQUAL_SHAPES = (
    pto.TAddSOp,
    pto.TSubSOp,
    pto.TMulSOp,
    pto.TMinSOp,
    pto.TDivSOp,
    pto.TNegOp,
    pto.TRecipOp,
    pto.TAxpyOp,
)
_EXACT_IN_F32 = 1 << 24
_F32_BYTES = 4


class Call:
    """One execution of an op. `tiles` are the parts of its source tiles that it reads."""

    def __init__(self, core: Processor, op: VectorOp) -> None:
        self.core, self.op = core, op
        named = {field.name: getattr(op, field.name) for field in op.fields.operands}
        self.dst, self.tmp = core.tile(named.pop("dst")), named.pop("tmp", None)
        self.sources: list[SSAValue] = list(named.values())
        given = [core.tile(each) for each in self.sources if type(core[each]) is Tile]
        self.tiles = [each.window(0, 0, *self.dst.shape) for each in given]
        keep_in_step(core, self.dst, *self.tiles)
        wants_equal = isinstance(op, _WANT_EQUAL_SHAPES) and not core.arch.is_a5
        if wants_equal and given[0].shape != self.dst.shape and 0 not in self.dst.shape:
            misuses(core, "does nothing if the valid shapes differ", "give src the valid shape of dst")

    @property
    def is_integer(self) -> bool:
        return not DTYPES[self.dst.dtype].is_float

    def read(self, source: SSAValue) -> Array:
        return operand(self.core, source, self.dst.shape, self.dst.dtype)

    def result(self) -> Array:
        result: Array = _FUNCTIONS[type(self.op)](*map(self.read, self.sources[:2]))
        return result

    def compute(self) -> None:
        on_a3_vector = self.core.pipe is Pipe.V and not self.core.arch.is_a5
        if on_a3_vector and route_of(self.op, self.core.arch, self.dst.shape)[0] is Route.FIRST_STRIP:
            goes_wrong(self.core, "computes one repeat of each row", "copy the source to a tile like dst")
        self.core.write(self.dst, self.result())

    def work_in_dst(self, *needed: Tile) -> None:
        """A first instruction leaves something else in `dst`, and a barrier follows."""
        keep_apart(self.core, self.dst, *needed)
        self.core.scratch(self.dst)
        drain(self.core)

    def use_tmp(self, rows: int, row_bytes: int) -> None:
        keep_apart(self.core, use_scratch_rows(self.core, self.tmp, rows, row_bytes), self.dst, *self.tiles)

    def use_tmp_like_dst(self) -> None:
        self.use_tmp(self.dst.shape[0], self.dst.shape[1] * self.dst.type.element_size)


def _scalar_loop(call: Call) -> None:
    """a2a3/TShl.hpp and TShr.hpp, and integers in TDivS.hpp and TPow.hpp."""
    with on_scalar_unit(call.core):
        call.compute()


def _subtract_scalar(call: Call) -> None:
    """a2a3/TSubS.hpp."""
    number = call.core[call.sources[1]]
    if call.is_integer and abs(number) > _EXACT_IN_F32 and float(np.float32(number)) != number:
        misuses(call.core, f"rounds {number} to f32 first", "add its negative with pto.tadds")
    call.compute()


def _divide_scalar(call: Call) -> None:
    """a2a3/TDivS.hpp fills `dst` with the scalar. In place it multiplies by a divisor's inverse instead."""
    core, dst, (source,) = call.core, call.dst, call.tiles
    by_scalar = type(call.op) is pto.TDivSOp and type(core[call.sources[0]]) is Tile
    if call.is_integer:
        _scalar_loop(call)
    elif by_scalar and (dst.memory, dst.address) == (source.memory, source.address):
        dividend, divisor = map(call.read, call.sources)
        core.write(dst, dividend * widened((1 / divisor).astype(numpy_dtype(dst.dtype))))
    else:
        call.work_in_dst(source)
        call.compute()


def _in_pairs(call: Call) -> None:
    """a2a3/TAnd.hpp, TOr.hpp and TUnaryOp.hpp take bytes two at a time."""
    call.compute()
    call.core.scratch(rest_of(call.dst, 2))


def _with_filled_dst(call: Call) -> None:
    """a2a3/TBitwiseSOp.hpp."""
    check_fill(call.core, call.dst, passed_type(call.op, call.core.arch))
    call.work_in_dst(*call.tiles)
    _in_pairs(call)


def _exclusive_or(call: Call) -> None:
    """a2a3/TXor.hpp and TBitwiseSOp.hpp keep `a | b` in tmp, and read it last."""
    core = call.core
    if type(call.op) is pto.TXorSOp:
        check_fill(core, call.dst, passed_type(call.op, core.arch))
        if call.tmp is not None:
            check_fill(core, core.tile(call.tmp), call.tmp.type)
        keep_apart(core, call.dst, *call.tiles)
        call.use_tmp_like_dst()
        drain(core)
    result = call.result()
    call.use_tmp_like_dst()
    drain(core)
    call.use_tmp_like_dst()
    core.write(call.dst, result)
    core.scratch(rest_of(call.dst, 2))


def _parametric_relu(call: Call) -> None:
    """a2a3/TPrelu.hpp multiplies into `dst`, and then selects. tmp holds a mask, and one more row."""
    result = call.result()
    call.work_in_dst(call.tiles[0])
    call.read(call.sources[0])
    if call.tmp is not None:
        step = pitch(call.core.tile(call.tmp)) * call.tmp.type.element_size
        part = use_scratch(call.core, call.tmp, call.dst.shape[0] * step + BLOCK_BYTES)
        keep_apart(call.core, part, call.dst, call.tiles[0])
    call.core.write(call.dst, result)


def _inverse_root(call: Call) -> None:
    """a2a3/TUnaryOp.hpp with tmp: it divides a block of ones by the root."""
    result = call.result()
    if call.tmp is not None:
        call.use_tmp(1, BLOCK_BYTES)
        call.work_in_dst()
        call.use_tmp(1, BLOCK_BYTES)
    call.core.write(call.dst, result)


def _power(call: Call) -> None:
    """a2a3/TPow.hpp takes `exp(y * ln x)`, and the scalar unit then mends the special cases."""
    if call.is_integer:
        _scalar_loop(call)
        return
    result = call.result()
    keep_apart(call.core, call.dst, *call.tiles)
    call.use_tmp_like_dst()
    call.core.scratch(call.dst)
    with on_scalar_unit(call.core):
        call.core.write(call.dst, result)


def _remainder(call: Call) -> None:
    """a2a3/TRem.hpp, TRemS.hpp, TFmod.hpp and TFmodS.hpp work in `dst`, and end with a barrier.

    An integer remainder is taken in f32, in the sources' own bytes, and a divisor is left so.
    """
    core, dst, result = call.core, call.dst, call.result()
    keep_apart(core, dst, *call.tiles)
    row_bytes = dst.shape[1] * _F32_BYTES
    if type(call.op) is pto.TRemOp:  # a mask's address is spread out after one whole row
        row_bytes = pitch(dst) * _F32_BYTES + (row_bytes if call.is_integer else REPEAT_BYTES)
    call.use_tmp(1, row_bytes)
    if call.is_integer:
        dividend = core.read(call.tiles[0])
        if (np.abs(dividend.astype(np.int64)) > _EXACT_IN_F32).any():
            misuses(core, "takes the remainder in f32, which rounds what is over 2^24")
        core.write(call.tiles[0], dividend)
        for divisor in call.tiles[1:]:
            core.scratch(divisor)
    core.write(dst, result)
    drain(core)


_ON_A3 = by_class(
    (_scalar_loop, pto.TShlOp, pto.TShrOp),
    (_subtract_scalar, pto.TSubSOp),
    (_divide_scalar, pto.TDivSOp, pto.TRecipOp),
    (_in_pairs, pto.TAndOp, pto.TOrOp, pto.TNotOp),
    (_with_filled_dst, pto.TAndSOp, pto.TOrSOp),
    (_exclusive_or, pto.TXorOp, pto.TXorSOp),
    (_parametric_relu, pto.TPReluOp),
    (_inverse_root, pto.TRsqrtOp),
    (_power, pto.TPowOp, pto.TPowSOp),
    (_remainder, pto.TRemOp, pto.TRemSOp, pto.TFmodOp, pto.TFmodSOp),
)
_TWO_CALLS = (pto.TAddCOp, pto.TAddSCOp, pto.TSubCOp, pto.TSubSCOp, pto.TAddReluOp)


@meaning(*(cls for cls in _FUNCTIONS if cls not in _TWO_CALLS), pipe=Pipe.V)
def elementwise(core: Processor, op: VectorOp) -> None:
    """A5 works in registers and leaves tmp alone."""
    call = Call(core, op)
    if 0 in call.dst.shape:
        return
    if not core.arch.is_a5:
        _ON_A3.get(type(op), Call.compute)(call)
        return
    if type(op) in (pto.TDivSOp, pto.TRecipOp) and call.is_integer and call.dst.type.element_size < 8:
        if not core.machine.program.leans_on_library:  # the ISA puts it on the Vector pipe
            call.compute()
        core.then(Pipe.S)  # a5/TDivS.hpp sets no flag after its loop
    call.compute()


@meaning(*_TWO_CALLS, pipe=Pipe.V)
def two_calls(core: Processor, op: VectorOp) -> None:
    """The NPU's headers lack these, so the first result is rounded into `dst`."""
    call = Call(core, op)
    call.compute()
    drain(core)
    first = widened(core.read(call.dst))
    if type(op) is pto.TAddReluOp:
        core.write(call.dst, np.maximum(first, 0))
    else:
        keep_apart(core, call.dst, call.tiles[-1])
        core.write(call.dst, first + call.read(call.sources[-1]))


@meaning(pto.TAxpyOp, pipe=Pipe.V)
def taxpy(core: Processor, op: pto.TAxpyOp) -> None:
    shape = Call(core, op).dst.shape
    src, scalar, dst = (operand(core, value, shape, op.src.type.dtype) for value in op.operands)
    core.write(op.dst, dst + src * scalar)
