"""Copies between GM and the local memories. They move what both the view and the valid shape cover."""

from __future__ import annotations

from ptopy.dialects.pto.transfers import TLoad, TStore
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile, View
from ptopy.target import Arch, Pipe, Space


def _common(tile: Tile, view: View) -> tuple[Tile, View]:
    tile = tile.crop(*view.matrix_shape)
    return tile, view.crop(*tile.shape)


@meaning("pto.tload", pipe=Pipe.MTE2)
def tload(core: Processor, op: TLoad) -> None:
    tile, view = _common(core.tile(op.dst), core.view(op.src))
    content = core.read(view)
    core.write(tile, content.reshape(view.matrix_shape)[: tile.shape[0]] if content.size else 0)


def _store_pipe(op: TStore, arch: Arch) -> Pipe:
    return Pipe.FIX if op.src.type.space is Space.ACC else Pipe.MTE3


@meaning("pto.tstore", pipe=_store_pipe)
def tstore(core: Processor, op: TStore) -> None:
    tile, view = _common(core.tile(op.src), core.view(op.dst))
    content = core.read(tile).reshape(view.shape)
    if getattr(op, "atomic_type", None) == "atomic_add":
        content = content.astype(core.read(view).dtype) + core.read(view)
    core.write(view, content)
