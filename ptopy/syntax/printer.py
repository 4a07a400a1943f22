"""xDSL's printer, changed where MLIR 19 differs."""

from collections.abc import Mapping
from io import StringIO

from xdsl import printer
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    ModuleOp,
    StringAttr,
    UnregisteredOp,
    f64,
    i64,
)
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ptopy.dialects.utils.attributes import Interned
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import ops_in
from ptopy.syntax.floats import float_text
from ptopy.syntax.naming import Naming
from ptopy.syntax.standard import PROMISES, printer_of


class Printer(printer.Printer):
    def __init__(self, root: Operation, generic: bool, locations: bool, names: bool = False) -> None:
        self._out = StringIO()
        super().__init__(self._out, print_generic_format=generic, print_debuginfo=locations)
        self._root = root
        self._naming = Naming(root, generic, names)

    def text(self) -> str:
        self.print_op(self._root)
        return self._out.getvalue() + "\n"

    def print_string(self, text: str, *, indent: int | None = None) -> None:
        self._out.write(text.replace("\n", "\n" + "  " * self._indent) if "\n" in text else text)

    def _new_line(self) -> None:
        self._out.write("\n" + "  " * self._indent)

    # Attributes

    def print_attribute(self, attribute: Attribute) -> None:
        if isinstance(attribute, Interned):
            self._out.write(str(attribute))
        elif type(attribute) is ArrayAttr:
            with self.in_square_brackets():
                self.print_list(attribute.data, self._print_element)
        elif type(attribute) is DictionaryAttr:
            self.print_attr_dict(attribute.data)
        else:
            super().print_attribute(attribute)

    def _print_element(self, attribute: Attribute) -> None:
        if isinstance(attribute, IntegerAttr | FloatAttr) and attribute.type in (i64, f64):
            attribute.print_without_type(self)
        else:
            self.print_attribute(attribute)

    def print_attr_dict(self, attr_dict: Mapping[str, Attribute]) -> None:
        super().print_attr_dict({key: attr_dict[key] for key in sorted(attr_dict)})

    def print_string_literal(self, string: str) -> None:
        self.print_bytes_literal(string.encode(errors="surrogateescape"))

    def print_float(self, value: float, type: object) -> None:
        self._out.write(float_text(value, type))

    # Ops

    def print_ssa_value(self, value: SSAValue) -> str:
        name = self._naming.values.get(value, "<<UNKNOWN SSA VALUE>>")
        self._out.write(f"%{name}")
        return name

    def print_op(self, op: Operation) -> None:
        if op.results:
            names = [self._naming.values[result] for result in op.results]
            grouped = f"%{names[0].partition('#')[0]}:{len(names)}"
            self._out.write(f"{grouped if '#' in names[0] else ', '.join(f'%{name}' for name in names)} = ")
        if self.print_generic_format or (type(op).print is Operation.print and not printer_of(type(op))):
            self._print_generic(op)
        else:
            self._out.write(op.name.removeprefix(_default_dialect(op.parent_op())))
            (printer_of(type(op)) or _as_it_prints)(self, op)
        if self.print_debuginfo:
            self._out.write(" ")
            self.print_attribute(op.location)

    def _print_generic(self, op: Operation) -> None:
        attributes = dict(op.attributes)
        self.print_attribute(
            attributes.pop("op_name__") if isinstance(op, UnregisteredOp) else StringAttr(op.name)
        )
        self.print_operands(op.operands)
        if op.successors:
            with self.in_square_brackets():
                self.print_list(op.successors, self.print_block_name)
        defaults = op.default_properties() if isinstance(op, DialectOp) else {}
        stored = {key: each for key, each in op.properties.items() if each != PROMISES.get(key)}
        self._print_op_properties(defaults | stored)
        self.print_regions(op.regions)
        self.print_op_attributes(attributes)
        self._out.write(" : ")
        self.print_function_type(op.operand_types, op.result_types)

    # Blocks

    def print_block_name(self, block: Block) -> str:
        name = f"bb{self._naming.blocks[block]}"
        self._out.write(f"^{name}")
        return name

    def print_region(
        self,
        region: Region,
        print_entry_block_args: bool = True,
        print_empty_block: bool = True,
        print_block_terminators: bool = True,
    ) -> None:
        self._out.write("{")
        for index, block in enumerate(region.blocks):
            if index or (block.args and print_entry_block_args) or (block.is_empty and print_empty_block):
                self._print_label(block, is_entry=not index)
            self._indent += 1
            for op in ops_in(block):
                if print_block_terminators or not is_terminator(op) or op.attributes:
                    self._new_line()
                    self.print_op(op)
            self._indent -= 1
        self._new_line()
        self._out.write("}")

    def _print_label(self, block: Block, is_entry: bool) -> None:
        self._new_line()
        self.print_block_name(block)
        if block.args:
            with self.in_parens():
                self.print_list(block.args, self.print_block_argument)
        self._out.write(":")
        sources = sorted(self._naming.blocks[source] for source in block.predecessors())
        if len(sources) > 1:
            self._out.write(f"  // {len(sources)} preds: {', '.join(f'^bb{number}' for number in sources)}")
        elif sources or not is_entry:
            self._out.write(f"  // pred: ^bb{sources[0]}" if sources else "  // no predecessors")


def _as_it_prints(printer: Printer, op: Operation) -> None:
    op.print(printer)


def _default_dialect(parent: Operation | None) -> str:
    """The prefix that ops directly inside `parent` leave out."""
    return (
        "builtin."
        if parent is None or isinstance(parent, ModuleOp)
        else "func."
        if isinstance(parent, FuncOp)
        else ""
    )
