"""What a plugin is written with. Only the names in `__all__` are public; docs/plugins.md describes them."""

from ptopy.analysis.accesses import Accesses
from ptopy.dialects.pto.base import TILE, VIEW
from ptopy.dialects.pto.custom import CustomScalarOp, CustomTileOp
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import READ, READ_WRITE, WRITE, operand_def, opt_operand_def, result_def
from ptopy.passes.base import FunctionPass, Pass
from ptopy.plugin.loader import load
from ptopy.target import Pipe

__all__ = [
    "READ",
    "READ_WRITE",
    "SCALAR",
    "TILE",
    "VIEW",
    "WRITE",
    "Accesses",
    "CustomScalarOp",
    "CustomTileOp",
    "FunctionPass",
    "Pass",
    "Pipe",
    "load",
    "operand_def",
    "opt_operand_def",
    "result_def",
]
