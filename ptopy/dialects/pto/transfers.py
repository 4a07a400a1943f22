"""Copies between GM and the local memories."""

from __future__ import annotations

from ptopy.dialects.pto.base import PARTITION_VIEW, TILE, TileOp
from ptopy.dialects.pto.rules import legal_copy
from ptopy.ir import READ, WRITE, Operand
from ptopy.target import Arch, Pipe


class TLoad(TileOp):
    """Fill the valid part of a tile from GM."""

    name = "pto.tload"
    src = Operand(PARTITION_VIEW, READ)
    dst = Operand(TILE, WRITE)

    runs_on = Pipe.MTE2
    rules = [legal_copy]


class TStore(TileOp):
    """Write the valid part of a tile to GM."""

    name = "pto.tstore"
    src = Operand(TILE, READ)
    dst = Operand(PARTITION_VIEW, WRITE)

    rules = [legal_copy]

    def pipe(self, arch: Arch) -> Pipe:
        return arch.copies[self.src.type.space, self.dst.type.space]
