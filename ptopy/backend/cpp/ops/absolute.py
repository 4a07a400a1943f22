"""The two `math` ops that have a C++ form."""

from xdsl.dialects.math import AbsFOp, AbsIOp

from ptopy.backend.cpp.ops.arith import negate
from ptopy.backend.cpp.ops.arith_float import BUILTINS, arithmetic
from ptopy.backend.cpp.writer import FORMS

BUILTINS[AbsFOp] = "fabs"
FORMS.add({AbsFOp: arithmetic, AbsIOp: negate})
