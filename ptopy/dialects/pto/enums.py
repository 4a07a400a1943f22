"""The enum attributes. Each class is made when it is first needed."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any, ClassVar, Generic, TypeVar, cast

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, SpacedOpaqueSyntaxAttribute
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from ptopy.diagnostics import either
from ptopy.dialects.utils.attributes import Interned
from ptopy.dialects.utils.properties import Kind
from ptopy.target import EVENT_IDS, Core, Pipe, Space

V = TypeVar("V", bound=str)

_OP_CLASSES = (
    "TLOAD TSTORE_ACC TSTORE_VEC TMOV_M2L TMOV_M2S TMOV_M2B TMOV_M2V TMOV_V2M TMATMUL TVEC TVECWAIT_EVENT"
)
_PRECISIONS = ("div", "exp", "fmod", "log", "pow", "recip", "rem", "rsqrt", "sqrt")

# Written as #pto.layout<nd>
_DOTTED: dict[str, Iterable[str]] = {
    "acc_to_vec_mode": "single_mode_vec0 single_mode_vec1 dual_mode_split_m dual_mode_split_n",
    "address_space": Space,
    "event": [f"EVENT_ID{number}" for number in range(EVENT_IDS)],
    "fence_scope": "local_memory gm all",
    "kernel_kind": Core,
    "layout": "nd dn nz mx_a_zz mx_b_nn",
    "load_cache_policy": "default l2_bypass",
    "mask_pattern": "P0101 P1010 P0001 P0010 P0100 P1000 P1111",
    "pad_value": "null zero max min",
    "padmode": "PadNull PadFirstElem PadValue",
    "pipe": Pipe,
    "pipe_event_type": _OP_CLASSES,
    "sync_all_mode": "hard soft",
    "sync_core_type": "aiv_only aic_only mix",
    "sync_op_type": _OP_CLASSES,
    "tinsert_mode": "split2 split4",
}
# Written as #pto<round_mode RINT>
_SPACED: dict[str, Iterable[str]] = {
    **{f"{op}_precision": "default high_precision" for op in _PRECISIONS},
    "acc_phase": "unspecified partial final",
    "atomic_type": "atomic_none atomic_add",
    "cmp": "eq ne lt le gt ge",
    "coalesce": "row elem",
    "gather_oob": "undefined clamp wrap zero",
    "mx_group_axis": "axis0 axis1",
    "notify_op": "atomic_add set",
    "print_format": "width8_precision4 width8_precision2 width10_precision6",
    "quant_scale_alg": "ocp nv",
    "quant_type": "INT8_SYM INT8_ASYM MXFP8 MXFP4_E2M1",
    "reduce_op": "sum max min",
    "relu_pre_mode": "no_relu normal_relu scalar_relu vector_relu pwl",
    "round_mode": "NONE RINT ROUND FLOOR CEIL TRUNC ODD CAST_RINT",
    "saturation_mode": "ON OFF",
    "scatter_atomic_op": "none add max min",
    "scatter_conflict": "default last",
    "scatter_oob": "undefined skip clamp wrap",
    "st_phase": "unspecified partial final",
    "vec_store_mode": "nd nz",
    "wait_cmp": "eq ne gt ge lt le",
}
ENUM_NAMES = [f"pto.{name}" for name in (*_DOTTED, *_SPACED)]


class EnumAttr(Interned, Generic[V]):
    """`data` is the keyword, as a `Pipe`, `Space` or `Core` where it is one."""

    data: V
    members: ClassVar[dict[str, str]]

    @classmethod
    def parse_keyword(cls, parser: AttrParser) -> str:
        start, keyword = parser.pos, parser.parse_optional_identifier_or_str_literal()
        if keyword not in cls.members:
            parser.raise_error(f"expected {either(list(cls.members))} for #{cls.name}", start)
        return cls.members[keyword]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        parser.parse_characters("<")
        keyword = cls.parse_keyword(parser)
        parser.parse_characters(">")
        return keyword

    def derive(self) -> dict[str, object]:
        if self.data not in self.members:
            raise VerifyException(
                f"expected {either(list(self.members))} for #{self.name}, got {self.data!r}"
            )
        return {"data": self.members[self.data]}

    def parameter_text(self) -> str:
        return f"<{self.data}>"


class _SpacedEnumAttr(EnumAttr[str], SpacedOpaqueSyntaxAttribute):
    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        bracketed = parser.parse_optional_characters("<")
        keyword = cls.parse_keyword(parser)
        if bracketed:
            parser.parse_characters(">")
        return keyword

    def parameter_text(self) -> str:
        return str(self.data)

    def __str__(self) -> str:
        return f"#pto<{self.name.removeprefix('pto.')} {self.data}>"


@cache
def enum_class(name: str) -> type[EnumAttr[str]] | None:
    short = name.removeprefix("pto.")
    keywords = _DOTTED.get(short) or _SPACED.get(short)
    if keywords is None or short == name:
        return None
    members = {str(word): word for word in (keywords.split() if isinstance(keywords, str) else keywords)}
    base: Any = EnumAttr if short in _DOTTED else _SpacedEnumAttr
    return type(base)(f"{short.title().replace('_', '')}Attr", (base,), {"name": name, "members": members})  # type: ignore[no-any-return]


class Enum(Kind[EnumAttr[V]]):
    """A property that holds one enum, named as in the tables above."""

    PYTHON_TYPE = "str"

    def __init__(self, name: str) -> None:
        self.name = full = f"pto.{name}"
        super().__init__(f"a #{full} attribute", lambda attribute: attribute.name == full)

    @cached_property
    def attribute(self) -> type[EnumAttr[V]]:
        return cast(type[EnumAttr[V]], enum_class(self.name))

    def wrap(self, value: V) -> EnumAttr[V]:
        return self.attribute.new(value)

    def keyword_in(self, attribute: Attribute | None) -> V | None:
        """None unless the attribute is of this enum."""
        return attribute.data if isinstance(attribute, self.attribute) else None

    def parse(self, parser: Parser) -> Attribute:
        if parser.parse_optional_characters("<"):
            keyword = self.attribute.parse_keyword(parser)
            parser.parse_characters(">")
            return self.attribute(keyword)
        full = parser.parse_optional_attribute()
        if isinstance(full, StringAttr) and full.data in self.attribute.members:
            return self.attribute(full.data)
        return self.attribute(self.attribute.parse_keyword(parser)) if full is None else full

    def print(self, printer: Printer, attribute: EnumAttr[V]) -> None:
        attribute.print_parameter(printer)


PIPE = Enum[Pipe]("pipe")
SPACE = Enum[Space]("address_space")
KERNEL_KIND = Enum[Core]("kernel_kind")
LAYOUT = Enum[str]("layout")
EVENT = Enum[str]("event")
