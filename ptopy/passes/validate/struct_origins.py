"""A struct value is an address on the stack, so it must be plain whose stack that is."""

from xdsl.dialects.arith import ConstantOp, SignlessIntegerBinaryOperation
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.structs import DeclareStructOp, StructType
from ptopy.dialects.utils.by_class import ByClass
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.locations import op_error
from ptopy.passes.base import Pass, PassContext

_REMEDY = "declare the struct in the outer scope, pass it down, and change it in place"
_MAY_GIVE_STRUCT = ByClass(lambda cls: not _has_plain_results(cls))


def _has_plain_results(cls: type[Operation]) -> bool:
    if issubclass(cls, ConstantOp | SignlessIntegerBinaryOperation):
        return True
    kinds = (field.constraint.kind for field in FIELDS[cls].results)
    return issubclass(cls, PtoOp) and all(kind and not issubclass(StructType, kind) for kind in kinds)


class ValidateStructOrigins(Pass):
    """Check that each struct is a `declare_struct` or an argument, and that no function returns one."""

    name = "pto-validate-struct-origins"
    keeps_census = True

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        # An op with regions only hands on what an op inside it has made, so that one is named first.
        census = ctx.census(module)
        makers = {
            result.op
            for op in _MAY_GIVE_STRUCT.select(census.ops)
            for result in op.results
            if type(result.type) is StructType
        }
        suspects = (
            [op for op in census.ops if op in makers or type(op) is FuncOp] if makers else census.of(FuncOp)
        )
        for op in sorted(suspects, key=lambda op: bool(op.regions) and not isinstance(op, FuncOp)):
            types = op.function_type.outputs.data if isinstance(op, FuncOp) else op.result_types
            struct = next((type_ for type_ in types if isinstance(type_, StructType)), None)
            if struct is not None and not isinstance(op, DeclareStructOp):
                raise op_error(
                    op, f"has a result of type {struct}, which only pto.declare_struct may have", _REMEDY
                )
