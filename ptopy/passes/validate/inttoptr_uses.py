"""A pointer made from an integer may point anywhere, so few ops may use it."""

from xdsl.dialects.func import FuncOp

from ptopy.dialects.pto.pointer_casts import IntToPtrOp
from ptopy.dialects.pto.pointers import ScalarAccess
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traversal import users, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch


class ValidateIntToPtrUses(FunctionPass):
    """Check that only scalar loads and stores use the result of an `inttoptr`."""

    name = "pto-validate-inttoptr-uses"
    acts_on = (IntToPtrOp,)

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        for cast in (op for op in walk(function) if isinstance(op, IntToPtrOp)):
            for user in users(cast.result):
                if not isinstance(user, ScalarAccess):
                    raise cast.error(
                        f"result may only be used by scalar loads and stores, but '{user.name}' uses it"
                    ).note("it is used here; the load or store can take the offset itself", place_of(user))
