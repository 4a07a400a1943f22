"""The one op of MLIR's `emitc` that front ends write, and that xDSL lacks."""

from __future__ import annotations

import re

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.utils.fields import prop_def
from ptopy.dialects.utils.properties import STRING
from ptopy.target import Arch


def _is_only_a_comment(op: VerbatimOp, arch: Arch) -> None:
    if not op.is_comment:
        raise op.error("is C++ that the planner, auto-sync and the checker cannot see into")


@irdl_op_definition
class VerbatimOp(PtoOp):
    """A line of C++, as it is. PyPTO marks instructions with comments, and finds them in the output."""

    name = "emitc.verbatim"
    value = prop_def(STRING)

    SYNTAX = " $value attr-dict"
    LINTS = [_is_only_a_comment]

    @property
    def is_comment(self) -> bool:
        lines = [line.strip() for line in self.value.data.splitlines()]
        pattern = r"(//.*|/\*((?!\*/).)*\*/|#\s*pragma.*)?"
        return all(not line.endswith("\\") and re.fullmatch(pattern, line) for line in lines)
