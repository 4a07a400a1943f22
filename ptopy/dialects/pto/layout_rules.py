"""Checks on how a tile's elements are ordered, under the library's names for the orders."""

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import PtoOp, Rule
from ptopy.dialects.pto.rules import types_of
from ptopy.dialects.pto.tile_type import COL_MAJOR, NONE_BOX, ROW_MAJOR, TileBufType
from ptopy.target import Arch

# (blayout, slayout)
_LAYOUTS = {
    "ND": (ROW_MAJOR, NONE_BOX),
    "DN": (COL_MAJOR, NONE_BOX),
    "NZ": (COL_MAJOR, ROW_MAJOR),
    "ZN": (ROW_MAJOR, COL_MAJOR),
    "ZZ": (ROW_MAJOR, ROW_MAJOR),
    "NN": (COL_MAJOR, COL_MAJOR),
}
_NAMES = {orders: name for name, orders in _LAYOUTS.items()}


def layout_name(tile: TileBufType) -> str:
    return _NAMES[tile.blayout, tile.slayout]


def _described(name: str) -> str:
    return "{} (blayout={}, slayout={})".format(name, *_LAYOUTS[name])


def layouts(names: str, allowed: str) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, tile in types_of(op, names):
            if (found := layout_name(tile)) not in allowed.split():
                choices = either([_described(choice) for choice in allowed.split()])
                raise op.error(f"expects {name} to be laid out {choices} on {arch}, got {_described(found)}")

    return rule


def fractal(names: str, size: int) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, tile in types_of(op, names):
            if tile.fractal != size:
                raise op.error(f"expects {name} to have fractal={size}, got {tile.fractal}")

    return rule
