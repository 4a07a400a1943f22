"""Which core runs what: sections and kernel kinds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from xdsl.ir import Block, Region

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import KERNEL_KIND
from ptopy.ir import Op, append, detach, erase, move_before, new_block, ops_in
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch, Core

if TYPE_CHECKING:
    from xdsl.printer import Printer

KIND_ATTRIBUTE = "pto.kernel_kind"


def own_kind(op: Op) -> Core | None:
    """The kind that this function or module itself declares."""
    declared = op.attributes.get(KIND_ATTRIBUTE)
    if declared is not None and not KERNEL_KIND.accepts(declared):
        raise op.error(f"expects {KIND_ATTRIBUTE} to be #pto.kernel_kind<cube> or <vector>, got {declared}")
    return None if declared is None else KERNEL_KIND.unwrap(declared)


def set_kind(op: Op, kind: Core) -> None:
    op.attributes[KIND_ATTRIBUTE] = KERNEL_KIND.wrap(kind)


def running_core(op: Op | None) -> Core | None:
    """The core that the nearest section, function or module at or around `op` names."""
    while op is not None:
        if kind := op.kind if isinstance(op, Section) else own_kind(op):
            return kind
        op = op.enclosing
    return None


def is_for_first_core(arch: Arch, ops: Sequence[Op]) -> bool:
    """Whether this Vector code has a FIFO for the first core alone, and does not see to that itself."""
    candidates = [op for op in ops if isinstance(op, PtoOp)] if arch.is_a5 else []
    has_such_fifo = any(op.uses_one_subblock(arch) for op in candidates)
    return has_such_fifo and not any(op.asks_subblock for op in candidates)


def parse_body(parsed: Parsed) -> None:
    region = parsed.parser.parse_region(())
    parsed.regions.append(region if region.blocks else Region(new_block()))
    parsed.read("attr-dict")


def print_body(printer: Printer, op: Op) -> None:
    printer.print_string(" ")
    printer.print_region(op.regions[0], print_empty_block=False)
    write(printer, op, "attr-dict")


def check_plain_body(op: Op) -> None:
    if len(op.regions[0].blocks) != 1 or op.regions[0].block.args:
        raise op.error("expects one block with no arguments")


class PlainRegion(PtoOp):
    """One block of ops. It has no results, so nothing defined in it is seen outside."""

    region_count = 1
    needs_terminator = False

    @classmethod
    def around(cls, ops: Sequence[Op] = ()) -> Self:
        """A new op, into which these ops are moved."""
        block = new_block()
        for op in ops:
            append(block, detach(op))
        return cls.make(regions=[Region(block)])

    @property
    def body(self) -> Block:
        return self.regions[0].block

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parse_body(parsed)

    def print(self, printer: Printer) -> None:
        print_body(printer, self)

    def check(self, arch: Arch) -> None:
        check_plain_body(self)


class Section(PlainRegion):
    """Ops that run on one kind of core."""

    kind: ClassVar[Core]

    def core(self, arch: Arch) -> Core:
        return self.kind


class CubeSection(Section):
    """Ops that run on the Cube core."""

    name = "pto.section.cube"
    kind = Core.CUBE


class VectorSection(Section):
    """Ops that run on the Vector cores."""

    name = "pto.section.vector"
    kind = Core.VECTOR


SECTIONS: dict[Core, type[Section]] = {Core.CUBE: CubeSection, Core.VECTOR: VectorSection}


def dissolve(section: Section) -> None:
    """Put its ops in its place."""
    for op in ops_in(section.body):
        move_before(section, op)
    erase(section)
