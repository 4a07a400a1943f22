"""The scalar unit's cache, and accesses to GM that go around it."""

from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.pto.base import PTR
from ptopy.dialects.pto.pointers import ScalarAccess, ScalarLoad, ScalarStore
from ptopy.dialects.pto.rules import a5_only, dtypes, in_space
from ptopy.dialects.utils.constraints import I64
from ptopy.dialects.utils.fields import operand_def, opt_prop_def, prop_def, result_def
from ptopy.dialects.utils.properties import Token
from ptopy.dialects.vpto.base import INTEGERS, MicroOp
from ptopy.target import Space

_UNCACHED = [*ScalarAccess.RULES, in_space("ptr", Space.GM), dtypes("ptr", f"{INTEGERS} i64 ui64")]


@irdl_op_definition
class LdDevOp(MicroOp, ScalarLoad):
    """ptr[offset], from GM itself and not from the cache."""

    name = "pto.ld_dev"

    SYNTAX = " $ptr[$offset] attr-dict : type(ptr) -> type(value)"
    RULES = _UNCACHED


@irdl_op_definition
class StDevOp(MicroOp, ScalarStore):
    """ptr[offset] = value, in GM itself and not in the cache."""

    name = "pto.st_dev"

    SYNTAX = " $value, $ptr[$offset] attr-dict : type(ptr), type(value)"
    RULES = [a5_only, *_UNCACHED]

    def dirties_cache(self) -> bool:
        return False


@irdl_op_definition
class DcciOp(MicroOp):
    """Write back and drop the cache's line at a pointer, or all its lines. `lines` narrows them by kind."""

    name = "pto.dcci"
    ptr = operand_def(PTR)
    extent = prop_def(Token(("SINGLE_CACHE_LINE", "ENTIRE_DATA_CACHE")), prop_name="cache")
    lines = opt_prop_def(
        Token(f"CACHELINE_{kind}" for kind in ("ALL", "UB", "OUT", "ATOMIC")), prop_name="dst"
    )

    SYNTAX = " $ptr $extent[?, $lines?] attr-dict : type(ptr)"
    RULES = [in_space("ptr", Space.GM, Space.VEC)]


@irdl_op_definition
class DsbOp(MicroOp):
    """Finish the scalar unit's earlier accesses to a kind of memory."""

    name = "pto.dsb"
    memory = prop_def(Token(("ALL", "DDR", "UB", "SEQ")), prop_name="mem")

    SYNTAX = " $memory attr-dict"


@irdl_op_definition
class GetL2CacheOffsetOp(MicroOp):
    """The bytes from a GM address to its alias with another L2 policy."""

    name = "pto.get_l2_cache_offset"
    result = result_def(I64)

    traits = traits_def(Pure())
