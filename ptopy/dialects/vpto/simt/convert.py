"""The conversion of a scalar or of a packed pair, with a rounding mode and saturation."""

from xdsl.ir import Attribute
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.fields import operand_def, prop_def, result_def
from ptopy.dialects.utils.packed import SCALAR_OR_PACKED, lane_count, lane_type
from ptopy.dialects.utils.properties import Keyword
from ptopy.dialects.vpto.simt.base import SIGNEDNESS_CLAUSE, SignedOp
from ptopy.target import DTYPES, Arch

_WIDE = ("f16", "bf16", "f32")
_FOUR_BIT = ("!pto.f4E1M2x2", "!pto.f4E2M1x2")  # a byte holds the pair
_NARROW = ("f8E4M3FN", "f8E5M2", "!pto.hif8", *_FOUR_BIT)

# By the number of lanes: the types that convert, either way.
_ROUTES = {
    1: [{"i64", "f32"}, *({one, other} for one in _WIDE for other in (*_WIDE, "i32"))],
    2: [{"f32", "f16"}, {"f32", "bf16"}, *({wide, narrow} for wide in _WIDE for narrow in _NARROW)],
}


def _lanes(type_: Attribute) -> tuple[str, int]:
    element = DTYPES[text_of(lane_type(type_))]
    is_pair = bool(element.lane) or element.name in _FOUR_BIT
    return element.lane or element.name, lane_count(type_) * (1 + is_pair)


@irdl_op_definition
class ConvertOp(SignedOp):
    """A float as another float or as an integer, or an integer as a float."""

    name = "pto.convert"
    input = operand_def(SCALAR_OR_PACKED)
    result = result_def(SCALAR_OR_PACKED)
    # To nearest with ties to even or away, floor, ceiling, to zero, to odd, and HiF8's hybrid
    rounding = prop_def(Keyword("rafczoh"))
    saturation = prop_def(Keyword(("nosat", "sat")))

    SYNTAX = (
        f" $input round($rounding) $saturation{SIGNEDNESS_CLAUSE} attr-dict : type(input) -> type(result)"
    )
    traits = traits_def(Pure())

    @property
    def saturates(self) -> bool:
        return self.saturation.data == "sat"

    @property
    def lanes(self) -> int:
        return _lanes(self.input.type)[1]

    @property
    def route(self) -> tuple[str, str]:
        """The keys in `DTYPES` of a lane of the input and of the result. An integer has its signedness."""
        source, target = (_lanes(value.type)[0] for value in (self.input, self.result))
        prefix = "u" * self.is_unsigned
        return prefix * (source[0] == "i") + source, prefix * (target[0] == "i") + target

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        (source, count), (target, wanted) = _lanes(self.input.type), _lanes(self.result.type)
        if count != wanted or {source, target} not in _ROUTES.get(count, ()):
            raise self.error(f"cannot convert {text_of(self.input.type)} to {text_of(self.result.type)}")
        gives_float = DTYPES[target].is_float
        self.check_signedness((self.input if gives_float else self.result).type, is_required=True)
        if not (gives_float or self.saturates):
            raise self.error("needs 'sat' to convert to an integer")
