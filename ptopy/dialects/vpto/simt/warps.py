"""Votes, shuffles and reductions among the active lanes of a warp."""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.utils.constraints import I1, I32, SCALAR
from ptopy.dialects.utils.fields import operand_def, opt_prop_def, prop_def, result_def
from ptopy.dialects.utils.packed import SCALAR_OR_PACKED
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.vpto.simt.base import SIGNEDNESS_CLAUSE, SignedOp, ThreadOp
from ptopy.target import Arch, Pipe
from ptopy.target.simt import WARP


class Collective(ThreadOp):
    """Its result depends on which lanes reach it, so it is never merged or moved."""

    RUNS_ON = Pipe.V
    traits = traits_def(Removable())


class Vote(Collective):
    predicate = operand_def(I1)

    SYNTAX = " $predicate attr-dict : type(predicate) -> type(result)"


class Shuffle(Collective):
    """Within groups of `width` lanes. A source beyond the `limit` gives the lane's own value."""

    value = operand_def(SCALAR_OR_PACKED)
    control = operand_def(I32)
    result = result_def(SCALAR_OR_PACKED, same_as="value")
    width = prop_def(INT32, WARP)
    bound = opt_prop_def(INT32)

    READS_LOWER_LANES: ClassVar[bool] = False
    SYNTAX = " $value, $control attr-dict : type(value, control) -> type(result)"
    RULES = [dtypes("value", "i32 i64 f16 f32 vector<2xf16>")]

    @property
    def limit(self) -> int:
        """The last lane of a group that can be a source, or the first if it reads lower lanes."""
        widest = 0 if self.READS_LOWER_LANES else self.width.value.data - 1
        return widest if self.bound is None else self.bound.value.data

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (width := self.width.value.data) < 1 or WARP % width:
            raise self.error(f"expects width to be a power of two up to {WARP}, got {width}")
        if not 0 <= self.limit < width:
            raise self.error(f"expects bound to be from 0 to {width - 1}, got {self.limit}")


class Redux(Collective, SignedOp):
    value = operand_def(SCALAR)
    result = result_def(SCALAR, same_as="value")

    COMPARES: ClassVar[bool] = True
    SYNTAX = f" $value{SIGNEDNESS_CLAUSE} attr-dict : type(value) -> type(result)"
    RULES = [dtypes("value", "i32 f16 f32")]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        self.check_signedness(self.value.type, is_required=self.COMPARES)


@irdl_op_definition
class VoteAllOp(Vote):
    """Whether it holds in every lane."""

    name = "pto.vote_all"
    result = result_def(I1)


@irdl_op_definition
class VoteAnyOp(Vote):
    """Whether it holds in some lane."""

    name = "pto.vote_any"
    result = result_def(I1)


@irdl_op_definition
class VoteUniOp(Vote):
    """Whether all lanes agree."""

    name = "pto.vote_uni"
    result = result_def(I1)


@irdl_op_definition
class VoteBallotOp(Vote):
    """A bit for each lane in which it holds."""

    name = "pto.vote_ballot"
    result = result_def(I32)


@irdl_op_definition
class ShuffleIdxOp(Shuffle):
    """The value of lane `control` of the group."""

    name = "pto.shuffle_idx"


@irdl_op_definition
class ShuffleUpOp(Shuffle):
    """The value of the lane that is `control` lower."""

    name = "pto.shuffle_up"
    READS_LOWER_LANES = True


@irdl_op_definition
class ShuffleDownOp(Shuffle):
    """The value of the lane that is `control` higher."""

    name = "pto.shuffle_down"


@irdl_op_definition
class ShuffleBflyOp(Shuffle):
    """The value of the lane whose number differs in the bits of `control`."""

    name = "pto.shuffle_bfly"


@irdl_op_definition
class ReduxAddOp(Redux):
    """The sum over the lanes."""

    name = "pto.redux_add"
    COMPARES = False


@irdl_op_definition
class ReduxMaxOp(Redux):
    """The greatest value of the lanes."""

    name = "pto.redux_max"


@irdl_op_definition
class ReduxMinOp(Redux):
    """The least value of the lanes."""

    name = "pto.redux_min"
