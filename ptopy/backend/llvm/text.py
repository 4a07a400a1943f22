"""Prints a module of the `llvm` dialect as LLVM IR.

xDSL's own printer needs llvmlite, and has no `bfloat`, no vendor's type and no metadata.
"""

from collections.abc import Iterator

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerAttr, ModuleOp, StringAttr
from xdsl.ir import Attribute

from ptopy.backend.llvm import marks
from ptopy.backend.llvm.instructions import Body, convention_of
from ptopy.backend.llvm.literals import quoted, symbol_text, type_text
from ptopy.dialects.utils.traversal import ops_of


def llvm_text(module: ModuleOp) -> str:
    return "".join(f"{line}\n" for line in _Printer().lines(module))


def _strings(listed: Attribute | None) -> list[str]:
    return (
        [each.data for each in listed if isinstance(each, StringAttr)]
        if isinstance(listed, ArrayAttr)
        else []
    )


class _Printer:
    def __init__(self) -> None:
        self._groups: dict[str, int] = {}  # of attributes
        self._nodes: list[str] = []  # of metadata
        self._annotations: list[str] = []

    def lines(self, module: ModuleOp) -> Iterator[str]:
        assert module.sym_name is not None
        yield from (
            f"; ModuleID = '{module.sym_name.data}'",
            f"source_filename = {quoted(module.sym_name.data)}",
        )
        functions = ops_of(module, llvm.FuncOp)
        if declarations := [self._declaration(each) for each in functions if not each.body.blocks]:
            yield from ("", *declarations)
        for function in (each for each in functions if each.body.blocks):
            yield from ("", *self._definition(function))
        yield from ("", *(f"attributes #{number} = {{ {text} }}" for text, number in self._groups.items()))
        if self._annotations:
            yield from ("", f"!hivm.annotations = !{{{', '.join(self._annotations)}}}")
        yield from (f"!{number} = {node}" for number, node in enumerate(self._nodes))

    def _declaration(self, function: llvm.FuncOp) -> str:
        parameters = ", ".join(map(type_text, function.function_type.inputs))
        return " ".join(["declare", *self._signature(function, parameters)])

    def _definition(self, function: llvm.FuncOp) -> Iterator[str]:
        body, linkage = Body(function, self._loop), function.linkage.linkage.data
        head = [*[linkage] * (linkage != "external"), *convention_of(function)]
        head += self._signature(function, body.typed(function.body.blocks[0].args))
        yield from (" ".join(["define", *head, *self._annotate(function), "{"]), *body.lines(), "}")

    def _signature(self, function: llvm.FuncOp, parameters: str) -> list[str]:
        attributes = [*_strings(function.passthrough), *["noinline"] * bool(function.no_inline)]
        if function.target_cpu is not None and function.target_features is not None:
            features = ",".join(_strings(function.target_features.features))
            attributes += [f'"target-cpu"="{function.target_cpu.data}"', f'"target-features"="{features}"']
        group = [f"#{self._groups.setdefault(' '.join(attributes), len(self._groups))}"] if attributes else []
        output = type_text(function.function_type.output)
        return [output, f"{symbol_text(function.sym_name.data)}({parameters})", *group]

    def _node(self, *operands: str, distinct: bool = False) -> str:
        self._nodes.append(f"{'distinct ' * distinct}!{{{', '.join(operands)}}}")
        return f"!{len(self._nodes) - 1}"

    def _loop(self, mark: str) -> str:
        """A loop's node starts with itself."""
        named = self._node(f"!{quoted(mark)}")
        return self._node(f"!{len(self._nodes)}", named, distinct=True)

    def _annotate(self, function: llvm.FuncOp) -> Iterator[str]:
        """Add to the module's annotations, and give those that go on the function itself."""
        pointer = f"ptr {symbol_text(function.sym_name.data)}"
        for name in _strings(function.attributes.get(marks.ANNOTATIONS)):
            self._annotations.append(self._node(pointer, f"!{quoted(name)}", "i32 1"))
        limits = function.attributes.get(marks.LIMITS)
        for name, limit in limits.data.items() if isinstance(limits, DictionaryAttr) else ():
            assert isinstance(limit, IntegerAttr)
            pair = f"!{quoted(name)}", f"i32 {limit.value.data}"
            self._annotations.append(self._node("null", *pair, distinct=True))
            yield f"!annotation {self._node(*pair)}"
