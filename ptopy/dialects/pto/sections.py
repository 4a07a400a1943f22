"""Which core runs what: sections and kernel kinds."""

from collections.abc import Sequence
from typing import ClassVar, Self

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, Region
from xdsl.irdl import irdl_op_definition, region_def, traits_def
from xdsl.printer import Printer
from xdsl.traits import NoTerminator

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import KERNEL_KIND
from ptopy.dialects.pto.marks import SIMT_ENTRY
from ptopy.dialects.utils.by_class import among, overriding
from ptopy.dialects.utils.editing import detach, erase, move_before
from ptopy.dialects.utils.field_checks import check_plain_body
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import ops_in, parent_of
from ptopy.target import Arch, Core

KIND_ATTRIBUTE = "pto.kernel_kind"
_MAY_USE_ONE_SUBBLOCK = overriding(PtoOp, "uses_one_subblock")


def own_kind(op: Operation) -> Core | None:
    """The kind that this function or module itself declares."""
    declared = op.attributes.get(KIND_ATTRIBUTE)
    if declared is not None and not KERNEL_KIND.accepts(declared):
        raise op_error(
            op, f"expects {KIND_ATTRIBUTE} to be #pto.kernel_kind<cube> or <vector>, got {declared}"
        )
    return KERNEL_KIND.keyword_in(declared) or (Core.VECTOR if SIMT_ENTRY in op.attributes else None)


def set_kind(op: Operation, kind: Core) -> None:
    op.attributes[KIND_ATTRIBUTE] = KERNEL_KIND.wrap(kind)


def running_core(op: Operation | None) -> Core | None:
    """The core that the nearest section, function or module at or around `op` names."""
    while op is not None:
        if kind := op.KIND if isinstance(op, Section) else own_kind(op):
            return kind
        op = op.parent_op()
    return None


def is_for_first_core(arch: Arch, ops: Sequence[Operation]) -> bool:
    """Whether this Vector code has a FIFO for the first core alone, and does not see to that itself."""
    fifos = _MAY_USE_ONE_SUBBLOCK.select(ops) if arch.is_a5 else []
    has_such_fifo = any(isinstance(op, PtoOp) and op.uses_one_subblock(arch) for op in fifos)
    return has_such_fifo and not any(op.ASKS_SUBBLOCK for op in among(ops, PtoOp))


def parse_body(parsed: Parsed) -> None:
    region = parsed.parser.parse_region(())
    parsed.regions.append(region if region.blocks else Region(Block()))
    parsed.read("attr-dict")


def print_body(printer: Printer, op: Operation) -> None:
    printer.print_string(" ")
    printer.print_region(op.regions[0], print_empty_block=False)
    write(printer, op, "attr-dict")


class PlainRegion(PtoOp):
    """One block of ops. It has no results, so nothing defined in it is seen outside."""

    body = region_def()
    traits = traits_def(NoTerminator())

    @classmethod
    def around(cls, ops: Sequence[Operation] = ()) -> Self:
        """A new op, into which these ops are moved."""
        return cls(body=Region(Block(map(detach, ops))))

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parse_body(parsed)

    def print(self, printer: Printer) -> None:
        print_body(printer, self)

    def verify_op(self, arch: Arch) -> None:
        check_plain_body(self)


class Section(PlainRegion):
    """Ops that run on one kind of core."""

    KIND: ClassVar[Core]

    def core(self, arch: Arch) -> Core:
        return self.KIND


@irdl_op_definition
class SectionCubeOp(Section):
    """Ops that run on the Cube core."""

    name = "pto.section.cube"
    KIND = Core.CUBE


@irdl_op_definition
class SectionVectorOp(Section):
    """Ops that run on the Vector cores."""

    name = "pto.section.vector"
    KIND = Core.VECTOR


SECTIONS: dict[Core, type[Section]] = {Core.CUBE: SectionCubeOp, Core.VECTOR: SectionVectorOp}


def check_placed_on(op: PtoOp, core: Core) -> None:
    """A kind on the module does not count: it makes no guard, so the other core would run the op too."""
    around = parent_of(op, (Section, FuncOp))
    if around is None or (around.KIND if isinstance(around, Section) else own_kind(around)) is not core:
        raise op.error(
            f"must be inside a {core} kernel function or section",
            f"wrap it in pto.section.{core}, or give the function pto.kernel_kind = #pto.kernel_kind<{core}>",
        )


def dissolve(section: Section) -> None:
    """Put its ops in its place."""
    for op in ops_in(section.body.block):
        move_before(section, op)
    erase(section)
