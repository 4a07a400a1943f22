"""Puts IR that xDSL's parser has read, or that a program has built, as ptopy's parser would have it."""

from xdsl.dialects.builtin import FunctionType, ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from ptopy.dialects.pto.multi_tiles import MultiTileBufType
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.arch import ARCH_ATTRIBUTE, arch_of
from ptopy.dialects.utils.traversal import walk
from ptopy.dialects.verifier import verify
from ptopy.syntax.internals import set_type
from ptopy.syntax.parser import upgrade_memrefs
from ptopy.target import Arch


def adopt(module: ModuleOp) -> None:
    """In place. The module is then verified."""
    ops = walk(module)
    named = next((op for op in (module, *ops) if ARCH_ATTRIBUTE in op.attributes), module)
    arch = arch_of(named)
    if named is not module:
        module.attributes[ARCH_ATTRIBUTE] = StringAttr(arch.name)
    for op in ops:
        arguments = (argument for region in op.regions for block in region.blocks for argument in block.args)
        for value in (*op.results, *arguments):
            set_type(value, _laid_out(value.type, arch))
        if isinstance(op, FuncOp):
            sides = (op.function_type.inputs, op.function_type.outputs)
            op.function_type = FunctionType.from_lists(
                *([_laid_out(each, arch) for each in side] for side in sides)
            )
    upgrade_memrefs(module)
    verify(module)


def _laid_out(type_: Attribute, arch: Arch) -> Attribute:
    if isinstance(type_, MultiTileBufType):
        return MultiTileBufType(type_.tile.on(arch), type_.count)
    return type_.on(arch) if isinstance(type_, TileBufType) else type_
