"""Random kernels of tile ops, and the check that they mean the same once they are expanded."""

import warnings
from math import prod
from typing import NamedTuple

import ml_dtypes
import numpy as np

import ptopy
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.sim import run
from ptopy.sim.dtypes import numpy_dtype
from ptopy.sim.values import Tile

ORDERS = {
    "ND": ("row_major", "none_box"),
    "DN": ("col_major", "none_box"),
    "NZ": ("col_major", "row_major"),
    "ZN": ("row_major", "col_major"),
    "ZZ": ("row_major", "row_major"),
    "NN": ("col_major", "col_major"),
}


class Value(NamedTuple):
    name: str
    type: object

    def __str__(self):
        return self.name


class Case:
    """One function. With an odd seed, its extents and corners are arguments, and otherwise constants."""

    def __init__(self, seed):
        self.rng, self.is_dynamic = np.random.default_rng(seed), bool(seed % 2)
        self.lines, self.arguments, self.compared = [], {}, {}
        self._addresses, self.tolerance = {}, None

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, least, most, step=1):
        return int(self.rng.integers(-(-least // step), most // step + 1)) * step

    def tail(self, *shape):
        """A valid shape, each of whose extents is often whole."""
        return tuple(self.pick(extent, self.between(1, extent), self.between(1, extent)) for extent in shape)

    def data(self, dtype, count):
        """Small whole numbers, so that sums are exact in any order. Other bytes are as they come."""
        wanted = numpy_dtype(dtype)
        if dtype == "!pto.f8E8M0":
            return self.rng.integers(125, 130, count, np.uint8).view(wanted)
        return self.rng.integers(0 if wanted.kind == "u" else -4, 256 if "f4" in dtype else 9, count).astype(
            wanted
        )

    def varied(self, dtype, count):
        """Integers of all sizes; floats with fractions, and ties among them."""
        wanted = numpy_dtype(dtype)
        if wanted.kind in "iu":
            bits = np.frombuffer(self.rng.bytes(count * wanted.itemsize), wanted)
            return bits >> self.rng.integers(0, 8 * wanted.itemsize, count).astype(wanted) * (bits % 4 != 0)
        numbers = self.rng.normal(size=count) * 4.0 ** self.rng.integers(-2, 4, count)
        return np.where(self.rng.random(count) < 0.3, np.rint(numbers * 2) / 2, numbers).astype(wanted)

    def wild(self, dtype, count):
        """Floats of every size, with zeros, ones, infinities and NaN among them."""
        wanted = numpy_dtype(dtype)
        numbers = np.frombuffer(self.rng.bytes(count * wanted.itemsize), wanted)
        with np.errstate(invalid="ignore"):
            numbers = np.where(np.isnan(numbers), np.array(np.nan, wanted), numbers)  # none that signals
        special = self.rng.choice([0.0, -0.0, 1, -1, 3, -2, 0.5, np.inf, -np.inf, np.nan], count).astype(
            wanted
        )
        return np.choose(self.rng.choice([0, 0, 1, 2], count), [numbers, special, self.varied(dtype, count)])

    def argument(self, type_, content):
        value = Value(f"%arg{len(self.arguments)}", type_)
        self.arguments[value] = content
        return value

    def make(self, text, type_):
        value = Value(f"%v{len(self.lines)}", type_)
        self.lines.append(f"{value} = {text}")
        return value

    def constant(self, number, type_="index"):
        return self.make(f"arith.constant {number} : {type_}", type_)

    def number(self, number, type_="index"):
        return self.argument(type_, number) if self.is_dynamic else self.constant(number, type_)

    def _type(self, space, dtype, shape, valid, order, options):
        rows, cols = (None, None) if self.is_dynamic else valid
        options |= dict(
            zip(("blayout", "slayout"), ORDERS[order], strict=True), valid_rows=rows, valid_cols=cols
        )
        return TileBufType(space, dtype, *shape, **{"fractal": 1024 if space == "acc" else 512} | options)

    def tile(self, space, dtype, shape, valid=None, order="ND", *, compared=None, data=None, **options):
        """An argument full of data, in a memory of its own. All of it is compared, or else a corner."""
        type_ = self._type(space, dtype, shape, valid or shape, order, options)
        tile = self.argument(type_, (data or self.data)(dtype, type_.size // type_.element_size))
        if compared is not None:
            self.compared[tile] = compared
        if self.is_dynamic:
            rows, cols = map(self.number, valid or shape)
            self.lines.append(f"pto.set_validshape {tile}, {rows}, {cols} : {type_}")
        return tile

    def local(self, space, dtype, shape, valid=None, order="ND", **options):
        """A tile that holds nothing yet, at an address of its own."""
        type_ = self._type(space, dtype, shape, valid or shape, order, options)
        address = self._addresses.get(space, 1024)
        self._addresses[space] = address + -(-type_.size // 1024) * 1024
        extents = (
            " valid_row = {} valid_col = {}".format(*map(self.number, valid or shape))
            if self.is_dynamic
            else ""
        )
        return self.make(f"pto.alloc_tile addr = {self.constant(address, 'i64')}{extents} : {type_}", type_)

    def view(self, dtype, shape, layout="nd", *, whole=None):
        """A window somewhere in a larger array."""
        whole = whole or [extent + self.between(1, 3) for extent in shape]
        dense = [*whole[:-2], whole[-1], whole[-2]] if layout == "dn" else whole
        strides = [prod(dense[axis + 1 :]) for axis in range(len(whole))]
        strides = [*strides[:-2], 1, strides[-2]] if layout == "dn" else strides
        pointer = self.argument(f"!pto.ptr<{dtype}>", self.data(dtype, prod(whole)))
        is_boxed = layout not in ("nd", "dn")

        def listed(numbers):
            made = (self.constant if is_boxed or each == 1 else self.number for each in numbers)
            return ", ".join(make(each).name for make, each in zip(made, numbers, strict=True))

        type_ = f"!pto.tensor_view<{'?x' * len(shape)}{dtype}>"
        described = (
            f"shape = [{listed(whole)}], strides = [{listed(strides)}] {{layout = #pto.layout<{layout}>}}"
        )
        source = self.make(f"pto.make_tensor_view {pointer}, {described} : {type_}", type_)
        offsets = [self.between(0, most - extent) for most, extent in zip(whole, shape, strict=True)]
        part = type_.replace("tensor_view", "partition_tensor_view")
        window = f"offsets = [{listed(offsets)}], sizes = [{listed(shape)}]"
        return self.make(f"pto.partition_view {source}, {window} : {type_} -> {part}", part)

    def op(self, name, *values, attributes="", extra="", inside="", outs=1):
        """The last values are outputs. `inside` stands before the types of the inputs, `extra` after."""

        def listed(values, inside=""):
            return f"{', '.join(map(str, values))}{inside} : {', '.join(str(each.type) for each in values)}"

        ins, results = listed(values[:-outs], inside), listed(values[-outs:])
        self.lines.append(f"pto.{name} ins({ins}{extra}) outs({results}) {{{attributes}}}")
        return values[-1]

    def text(self):
        parameters = ", ".join(f"{each}: {each.type}" for each in self.arguments)
        return "\n".join([f"func.func @kernel({parameters}) {{", *self.lines, "return", "}"])

    def _results(self, module, is_expanded):
        contents = {key: np.copy(each) if np.ndim(each) else each for key, each in self.arguments.items()}
        given = []
        for value, content in contents.items():
            gains_extents = is_expanded and self.is_dynamic and isinstance(value.type, TileBufType)
            given += [content, *(value.type.shape if gains_extents else ())]
        with warnings.catch_warnings(action="error"):
            run(module, *given)
        for value, shape in self.compared.items():
            elements, index = Tile(value.type, object(), 0, shape).elements(
                contents[value].view(np.uint8), contents[value].dtype
            )
            contents[value] = elements[index]
        return contents

    def check(self):
        """The tile simulator is the oracle. Both must run with no warning, and give the same bytes.

        With a `tolerance`, floats are compared as numbers, and may be that many places apart.
        """
        module = ptopy.parse(self.text(), arch="a5")
        expected = self._results(module, False)
        ptopy.run_passes(module, "pto-expand-tile-ops")
        assert "tile_buf" not in ptopy.to_mlir(module)
        for value, found in self._results(module, True).items():
            if self.tolerance is not None and np.asarray(found).dtype.kind in "fV" and np.ndim(found):
                places = 2.0 ** -ml_dtypes.finfo(found.dtype).nmant * self.tolerance
                tiniest = float(ml_dtypes.finfo(found.dtype).smallest_subnormal) * self.tolerance
                with np.errstate(invalid="ignore"):
                    pair = [each.astype(float) for each in (found, expected[value])]
                np.testing.assert_allclose(*pair, rtol=places, atol=tiniest, err_msg=self.text())
                continue
            assert np.asarray(found).tobytes() == np.asarray(expected[value]).tobytes(), (
                f"{value} of\n{self.text()}"
            )
