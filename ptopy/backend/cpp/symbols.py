"""The C++ names of functions. Other code links to them, so one changes only if it cannot compile."""

import re

from xdsl.dialects.func import FuncOp

from ptopy.backend.cpp.names import Symbols, identifier, is_reserved
from ptopy.dialects.registry import OP_MODULES
from ptopy.dialects.utils.locations import op_error, place_of

# What the emitted code names, beside the instructions of ops, and macros that its headers define.
_LIBRARY = """AICORE AtomicType BLayout CmpMode CompactMode Direction DSB_DDR EOF FixpipeParams GatherAxis
GetScaleAddr GlobalTensor HistByte INFINITY LayoutMode_t MaskPattern NAN NULL PadValue PrintFormat QuantMode_t
ReluPreMode RoundMode SaturationMode SET_QUANT_SCALAR SET_QUANT_VECTOR SLayout STPhase SyncAllMode
SyncCoreType TFillPadMode Tile TileSplitAxis TileType TPipe TRandomCounter TRandomKey TSYNC"""
_FAMILIES = (
    r"PIPE_(ALL|[SVM]|MTE\d|FIX)|EVENT_ID\d|U?INT\d+_M(IN|AX)|PTO_[A-Z0-9_]*[A-Z0-9]|[A-Z][a-z]+Algorithm"
    r"|(PtoStruct|Results|ArrayRow)_\w*[^_]|(Vec|Mat|Left|Right|Acc|Bias|Scaling)[A-Z]\w*_\d+x\d+(_\w*[^_])?"
)


def spelling_of(symbol: str) -> str:
    name = identifier(symbol)
    if name.startswith("__builtin_") or (name.startswith("__") and name.endswith("__")):
        return spelling_of(f"v{name}")
    return f"{name}_" if is_reserved(name) or (name[0].isupper() and _is_the_librarys(name)) else name


def _is_the_librarys(name: str) -> bool:
    """A function named as an instruction would be called in its place where the types fit."""
    op = f"pto.{name.lower().removesuffix('_fp')}"
    family = OP_MODULES.get(op) or OP_MODULES.get(op.replace("_", "."), "")
    is_instruction = name.isupper() and family.startswith("pto.")
    return is_instruction or name in _LIBRARY.split() or re.fullmatch(_FAMILIES, name) is not None


def symbol_names(functions: list[FuncOp]) -> Symbols:
    symbols = Symbols()
    taken = {function.sym_name.data for function in functions}
    defined: dict[str, FuncOp] = {}
    for function in functions:
        if (
            not function.is_declaration
            and defined.setdefault(function.sym_name.data, function) is not function
        ):
            problem = op_error(
                function, f"defines '{function.sym_name.data}' a second time in one translation unit"
            )
            raise problem.note("the first is here", place_of(defined[function.sym_name.data]))
        if function.sym_name.data not in symbols:
            name = spelling_of(function.sym_name.data)
            while name != function.sym_name.data and name in taken:
                name += "_"
            symbols[function.sym_name.data] = name
            taken.add(name)
    return symbols
