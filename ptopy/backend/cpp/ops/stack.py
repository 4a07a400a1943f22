"""Arrays and structs on the stack."""

from ptopy.backend.cpp.expr import POSTFIX, UNARY, Expr
from ptopy.backend.cpp.writer import FORMS, TYPES, Writer
from ptopy.dialects.pto.arrays import ArrayAccess, ArrayType, DeclareEventIdArrayOp, DeclareLocalArrayOp
from ptopy.dialects.pto.structs import DeclareStructOp, StructAccess, StructGetOp, StructSetOp, StructType
from ptopy.dialects.pto.types import shape_text
from ptopy.target import DTYPES


def _declarator(type_: ArrayType, name: str, first_axis: int = 0) -> str:
    return f"{DTYPES[type_.dtype].cpp}{name}{''.join(f'[{n}]' for n in type_.shape[first_axis:])}"


@TYPES.of(ArrayType)
def _array_type(cpp: Writer, type_: ArrayType) -> str:
    """A pointer to the first row, which is what an array decays to."""
    if len(type_.shape) == 1:
        return f"{DTYPES[type_.dtype].cpp}*"
    row = f"ArrayRow_{shape_text(type_.shape[1:])}x{type_.dtype.removeprefix('!pto.')}"
    cpp.preamble[row] = f"using {row} = {_declarator(type_, '', 1)};"
    return f"{row}*"


@FORMS.of(ArrayAccess)
def _array_access(cpp: Writer, op: ArrayAccess) -> None:
    element = cpp[op.operands[0]].within(POSTFIX) + "".join(f"[{cpp[i]}]" for i in op.subscripts)
    if op.results:
        cpp.declare(op.results[0], Expr(element, POSTFIX))
    else:
        cpp.line(f"{element} = {cpp[op.operands[-1]]};")


@FORMS.of(DeclareLocalArrayOp)
def _declare_local_array(cpp: Writer, op: DeclareLocalArrayOp) -> None:
    cpp.line(_declarator(op.array.type, f" {cpp.variable(op.array, 'array')}") + ";")


@FORMS.of(DeclareEventIdArrayOp)
def _declare_event_id_array(cpp: Writer, op: DeclareEventIdArrayOp) -> None:
    cpp.line(_declarator(op.array.type, f" {cpp.variable(op.array, 'event_ids')}") + " = {};")


def _mangled(type_: StructType) -> str:
    """From the IR's spelling, so that two types never share a name."""
    return "_".join(f if isinstance(f, str) else f"S_{_mangled(f)}_E" for f in type_.fields)


def _define(cpp: Writer, type_: StructType) -> str:
    """Define the C++ struct, after those inside it, and return its name."""
    name = f"PtoStruct_{_mangled(type_)}"
    types = [DTYPES[f].cpp if isinstance(f, str) else _define(cpp, f) for f in type_.fields]
    members = "".join(f"  {each} f{index};\n" for index, each in enumerate(types))
    cpp.preamble[name] = f"struct {name} {{\n{members}}};"
    return name


@TYPES.of(StructType)
def _struct_type(cpp: Writer, type_: StructType) -> str:
    return f"{_define(cpp, type_)}*"


@FORMS.of(DeclareStructOp)
def _declare_struct(cpp: Writer, op: DeclareStructOp) -> None:
    name = cpp.variable(op.s, "record")
    cpp.line(f"{_define(cpp, op.s.type)} {name};")
    cpp.bind(op.s, Expr(f"&{name}", UNARY))


def _member(cpp: Writer, op: StructAccess) -> Expr:
    address = cpp[op.s].text
    start = f"{address[1:]}." if address.startswith("&") else f"{address}->"
    return Expr(start + ".".join(f"f{index}" for index in op.path.get_values()), POSTFIX)


@FORMS.of(StructGetOp)
def _struct_get(cpp: Writer, op: StructGetOp) -> None:
    cpp.declare(op.value, _member(cpp, op))


@FORMS.of(StructSetOp)
def _struct_set(cpp: Writer, op: StructSetOp) -> None:
    cpp.line(f"{_member(cpp, op)} = {cpp[op.value]};")
