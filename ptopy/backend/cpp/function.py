"""One function: its linkage, its parameters, its core guard and its exit."""

from contextlib import nullcontext

from xdsl.dialects.builtin import StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument

from ptopy.backend.cpp.ops.sections import guard, subblock_guard
from ptopy.backend.cpp.writer import Writer
from ptopy.dialects.pto.effects import dirties_cache
from ptopy.dialects.pto.flags import EXIT_BARRIER
from ptopy.dialects.pto.functions import is_entry, is_private
from ptopy.dialects.pto.sections import own_kind
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.syntax.internals import block_ops

_FLUSH = [
    "pipe_barrier(PIPE_ALL);",
    "dcci((__gm__ void*)0, cache_line_t::ENTIRE_DATA_CACHE);",
    "dsb((mem_dsb_t)0);",
]


def linkage(function: FuncOp) -> str:
    if is_entry(function):
        return 'extern "C" __global__ AICORE'
    if function.is_declaration:
        return 'extern "C" AICORE'
    if is_private(function):
        return "static AICORE"
    return (
        'extern "C" AICORE'
        if function.attributes.get("pto.visibility") == StringAttr("external")
        else "AICORE"
    )


class FunctionPrinter:
    def __init__(self, function: FuncOp, cpp: Writer) -> None:
        self.function = function
        self.cpp = cpp

    def text(self) -> str:
        function, cpp = self.function, self.cpp
        if function.is_declaration:
            parameters = [cpp.type(type_) for type_ in function.function_type.inputs.data]
        else:
            parameters = [self._parameter(a) for a in function.body.blocks[0].args]
        name = cpp.symbols[function.sym_name.data]
        head = f"{linkage(function)} {self._result_type()} {name}({', '.join(parameters)})"
        if function.is_declaration:
            return "\n".join(cpp.listing(f"{head};"))
        self._body()
        return "\n".join([*cpp.listing(f"{head} {{"), "}"])

    def _parameter(self, argument: BlockArgument) -> str:
        return f"{self.cpp.type_of(argument)} {self.cpp.variable(argument, f'arg{argument.index}')}"

    def _result_type(self) -> str:
        types = [self.cpp.type(type_) for type_ in self.function.function_type.outputs.data]
        if len(types) <= 1:
            return types[0] if types else "void"
        name = f"Results_{self.cpp.symbols[self.function.sym_name.data]}"
        members = "".join(f"  {type_} r{index};\n" for index, type_ in enumerate(types))
        self.cpp.preamble[name] = f"struct {name} {{\n{members}}};"
        return name

    def _body(self) -> None:
        function, cpp = self.function, self.cpp
        kind, outputs = own_kind(function), function.function_type.outputs.data
        flush = _FLUSH if dirties_cache(cpp.ops) else []
        entry = function.body.blocks[0]
        body = block_ops(entry)[:-1]
        falls_off_the_end = not outputs and entry.next_block is None
        cpp.before_return = flush
        with guard(cpp, kind) if kind else nullcontext():
            with subblock_guard(cpp, kind, cpp.ops) if kind else nullcontext():
                if falls_off_the_end:
                    cpp.emit(body)
                else:
                    cpp.region(function.regions[0])
            if falls_off_the_end:
                cpp.statements(flush)
        if kind and outputs:  # for a core that skips the body
            cpp.line("return 0;" if len(outputs) == 1 and dtype_of(outputs[0]) else "return {};")
        elif kind and falls_off_the_end and body and EXIT_BARRIER in body[-1].attributes:
            cpp.statements(flush)  # as with PTOAS, auto-sync's exit flushes on every core
