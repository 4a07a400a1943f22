"""Refuses Python state that a device loop or branch changes.

Such a body is traced once, whether the device runs it never or a thousand times. So `total = total + x`
or `seen.append(x)` in it would give a kernel that does not mean what its Python says.
"""

import ast
import dis
import gc
import inspect
import linecache
import operator
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import takewhile
from types import CodeType, FrameType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from ptopy.lang.places import Place, mistake, user_frames
from ptopy.lang.tracer import DeviceValue, tracer

_NEVER_FALL_THROUGH = (
    "RETURN_VALUE",
    "RETURN_CONST",
    "RAISE_VARARGS",
    "RERAISE",
    "JUMP_FORWARD",
    "JUMP_BACKWARD",
)
_DECISIONS = ("POP_JUMP", "TO_BOOL", "COMPARE_OP")
_NOT_STATE = ("ptopy.", "logging")
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PLAIN = (int, float, str, bytes, type(None))


@lru_cache(256)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def _position(frame: FrameType) -> int:
    """The index of the instruction that the frame is in."""
    return sum(each.offset <= frame.f_lasti for each in _instructions(frame.f_code)) - 1


def _accesses(instruction: dis.Instruction) -> Iterator[tuple[str, bool]]:
    """Each local that it reads (true) or writes. Newer Pythons fuse two accesses into one instruction."""
    if "_FAST" in instruction.opname and "AND_CLEAR" not in instruction.opname:
        names = instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
        verbs = [word for word in instruction.opname.split("_") if word in ("LOAD", "STORE", "DELETE")]
        yield from zip(names, (verb == "LOAD" for verb in verbs), strict=False)


def _is_read_later(frame: FrameType, name: str) -> bool:
    """Whether some path from here reads the variable before it assigns to it."""
    code = frame.f_code
    if name in code.co_cellvars or name in code.co_freevars:
        return True
    instructions = _instructions(code)
    index_at = {each.offset: index for index, each in enumerate(instructions)}
    waiting, seen = [_position(frame)], set()
    while waiting:
        if (index := waiting.pop()) in seen or index == len(instructions):
            continue
        seen.add(index)
        instruction = instructions[index]
        reads = next((reads for accessed, reads in _accesses(instruction) if accessed == name), None)
        if reads:
            return True
        if reads is None and instruction.opcode in dis.hasjrel:
            waiting.append(index_at[instruction.argval])
        if reads is None and not instruction.opname.startswith(_NEVER_FALL_THROUGH):
            waiting.append(index + 1)
    return False


def _contents(held: Any, modules: Container[str]) -> list[Any]:
    """What an object holds that Python code could change. Only the classes of `modules` are looked into."""
    if isinstance(held, type):
        is_own = held.__module__ in modules
        return [each for name, each in vars(held).items() if not name.startswith("__")] if is_own else []
    if isinstance(held, (*_PLAIN, ModuleType)) or type(held).__module__.startswith(_NOT_STATE):
        return []
    if isinstance(held, dict):
        return [*held, *held.values()]
    if isinstance(held, list | tuple | set | frozenset) or type(held).__module__ == "collections":
        return list(held)
    if isinstance(held, FunctionType):
        if held.__globals__.get("__name__", "").startswith(_NOT_STATE):
            return []
        cells = [content for cell in held.__closure__ or () for content in _cell_content(cell)]
        defaults = [*(held.__defaults__ or ()), *(held.__kwdefaults__ or {}).values()]
        return [*cells, *defaults, *_globals_of(held.__code__, held.__globals__).values()]
    if isinstance(held, MethodType):
        return [held.__self__]
    if isinstance(held, GeneratorType):
        return [held.gi_frame.f_lasti, *held.gi_frame.f_locals.values()] if held.gi_frame else []
    if isinstance(held, Iterator):
        return [operator.length_hint(held), repr(held), *gc.get_referents(held)]
    if hasattr(held, "tobytes"):
        return [hash(held.tobytes())]
    slots = [getattr(held, name, None) for name in getattr(type(held), "__slots__", ())]
    return [type(held), *getattr(held, "__dict__", {}).values(), *slots]


def _cell_content(cell: Any) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # it is not bound yet
        return []


def _is_dead(held: object) -> bool:
    """A device value from a scope that has ended is refused wherever it is used."""
    return isinstance(held, DeviceValue) and not held.scope.is_open


def _is_unchanged(old: Any, new: Any) -> bool:
    is_equal = type(old) is type(new) and isinstance(old, _PLAIN) and old == new
    return old is new or is_equal or (_is_dead(old) and _is_dead(new))


def kernel_frames() -> Iterator[FrameType]:
    outside = tracer().outside
    return takewhile(lambda frame: frame not in outside, user_frames())


class PythonState:
    """The variables of the kernel's frames, and all that they hold, as a device loop or branch starts."""

    def __init__(self, kind: str, place: Place) -> None:
        self.kind = kind
        self.place = place
        self.variables = {frame: dict(frame.f_locals) for frame in kernel_frames()}
        self.modules = {frame.f_globals.get("__name__", "") for frame in self.variables}
        self.globals = {frame: _globals_of(frame.f_code, frame.f_globals) for frame in self.variables}
        self.objects: dict[int, tuple[str, Any, list[Any]]] = {}
        waiting = [
            pair
            for found in (*self.variables.values(), *self.globals.values())
            for pair in found.items()
            if pair[0].isidentifier()
        ]
        for name, held in waiting:  # it grows, so an object is named after the nearest variable
            if id(held) not in self.objects and not getattr(held, "gi_running", False):
                contents = _contents(held, self.modules)
                if not isinstance(held, FunctionType) or not self._closes_over_a_frame(held):
                    self.objects[id(held)] = name, held, contents
                    waiting += [(name, each) for each in contents]

    def _closes_over_a_frame(self, function: FunctionType) -> bool:
        """Its variables are then that frame's own."""
        return any(function.__code__ in frame.f_code.co_consts for frame in self.variables)

    def check(self) -> None:
        for frame, before in self.variables.items():
            now = frame.f_locals
            for name, old in before.items():
                if not _is_unchanged(old, now.get(name, old)) and _is_read_later(frame, name):
                    self._refuse(f"'{name}' is rebound")
            for name, old in self.globals[frame].items():
                if not _is_unchanged(old, frame.f_globals.get(name)):
                    self._refuse(f"the global '{name}' is rebound")
        for name, held, contents in self.objects.values():
            found = _contents(held, self.modules)
            if len(found) != len(contents) or not all(map(_is_unchanged, contents, found)):
                self._refuse(f"a Python {type(held).__name__} in '{name}' is changed")

    def _refuse(self, what: str) -> None:
        raise mistake(
            f"{what} in this device {self.kind}, whose Python runs only once",
            "keep state in a tile or a pto.var, and update it in place with `+=`, `[...] =` or out=; "
            + ("or unroll the loop with Python's range" if self.kind == "loop" else "or use pto.where"),
            self.place,
        )


def _globals_of(code: CodeType, namespace: dict[str, object]) -> dict[str, Any]:
    return {name: namespace[name] for name in code.co_names if name in namespace}


@lru_cache(16)
def _nodes_in(text: str, kinds: tuple[type[ast.AST], ...]) -> list[Any]:
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]


def check_plain_for(frame: FrameType) -> None:
    """Whatever else takes items from a device loop would see one item, however many turns it has."""
    place = Place.of(frame)
    is_collected = any(
        (node.lineno, node.col_offset) <= (place.line, place.column) < (node.end_lineno, node.end_col_offset)
        for node in _nodes_in("".join(linecache.getlines(place.file)), _COMPREHENSIONS)
    )
    is_for = _instructions(frame.f_code)[_position(frame)].opname in ("GET_ITER", "FOR_ITER")
    if is_collected or not is_for or frame.f_code.co_flags & inspect.CO_GENERATOR:
        raise mistake(
            "pto.range must stand directly in a for statement, outside generators: its body is traced once",
            "instead of enumerate or zip, compute from the index; Python's range unrolls",
        )


def while_statement_at(frame: FrameType) -> Place | None:
    """Its place, if the frame is deciding on the whole condition of a `while`."""
    place = Place.of(frame)
    if not _instructions(frame.f_code)[_position(frame)].opname.startswith(_DECISIONS):
        return None
    for node in _nodes_in("".join(linecache.getlines(place.file)), (ast.While,)):
        start, end = (node.lineno, node.col_offset), (node.test.end_lineno, node.test.end_col_offset)
        if start <= (place.line, place.column) < end and not any(map(_decides, ast.walk(node.test))):
            for jump in _jumps_out_of(ast.Module(node.body, [])):
                raise mistake(
                    f"{type(jump).__name__.lower()} cannot leave a trip of a device loop",
                    "put the code that it would skip under pto.when, and end the loop by its condition",
                    Place(place.file, jump.lineno, jump.col_offset),
                )
            return Place(place.file, *start)
    return None


def _decides(node: ast.AST) -> bool:
    """Whether Python asks for the truth of a part of it."""
    is_chained = isinstance(node, ast.Compare) and len(node.ops) > 1
    return is_chained or isinstance(node, (ast.BoolOp, ast.Not, ast.IfExp, ast.Lambda, *_COMPREHENSIONS))


def _jumps_out_of(node: ast.AST, in_loop: bool = False) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        stays = in_loop or (isinstance(node, ast.For | ast.While) and child in node.body)
        if isinstance(child, ast.Return) or (isinstance(child, ast.Break | ast.Continue) and not stays):
            yield child
        elif not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _jumps_out_of(child, stays)


def check_no_jump() -> None:
    """A `continue` under `with pto.when` would skip the rest of the loop whatever the condition is."""
    for frame in kernel_frames():
        place = Place.of(frame)
        if not (text := "".join(linecache.getlines(place.file))):
            raise mistake(
                "a device branch needs the kernel's source", "define the kernel in a file or a notebook"
            )
        around = [n for n in _nodes_in(text, (ast.With,)) if n.lineno <= place.line <= n.end_lineno]
        entered = [n for n in around if place.line <= n.items[-1].context_expr.end_lineno]
        # Outside the head of a with statement, an ExitStack holds the branch open.
        for jump in (jump for statement in entered or around[-1:] for jump in _jumps_out_of(statement)):
            raise mistake(
                f"{type(jump).__name__.lower()} cannot leave a device branch",
                "put the code that it would skip under pto.otherwise",
                Place(place.file, jump.lineno, jump.col_offset),
            )
        if not _is_context_manager(frame):
            return


def _is_context_manager(frame: FrameType) -> bool:
    """The branch is then still open in the with statement of its caller."""
    is_resumed = frame.f_back is not None and frame.f_back.f_code.co_name == "__enter__"
    return frame.f_code.co_name == "__enter__" or (
        is_resumed and bool(frame.f_code.co_flags & inspect.CO_GENERATOR)
    )


def rebinding_of(code: CodeType, name: str) -> Place | None:
    """Where a function first assigns to one of its parameters."""
    for each in _instructions(code):
        is_cell_store = each.opname == "STORE_DEREF" and each.argval == name
        if (is_cell_store or (name, False) in _accesses(each)) and (at := each.positions) and at.lineno:
            return Place(code.co_filename, at.lineno, at.col_offset or 0)
    return None
