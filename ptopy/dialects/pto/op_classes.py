"""Pipes named by the class of op that runs on them, as events and locks do."""

from typing import Any

from xdsl.ir import Attribute
from xdsl.parser import Parser

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import PIPE, Enum, EnumAttr
from ptopy.dialects.utils.properties import Kind
from ptopy.target import Pipe

EVENT_TYPE = Enum[str]("pipe_event_type")
OP_TYPE = Enum[str]("sync_op_type")

_CLASSES = {
    Pipe.MTE2: "TLOAD",
    Pipe.MTE3: "TSTORE_VEC",
    Pipe.FIX: "TSTORE_ACC TMOV_M2S TMOV_V2M",
    Pipe.MTE1: "TMOV_M2L TMOV_M2B",
    Pipe.M: "TMATMUL",
    Pipe.V: "TVEC TVECWAIT_EVENT TMOV_M2V",
}
_PIPES = {name: pipe for pipe, names in _CLASSES.items() for name in names.split()}


class _Endpoint(Kind[EnumAttr[str]]):
    """It keeps the spelling of the input, so read it with `pipe_behind`."""

    PYTHON_TYPE = "str"

    def wrap(self, value: Pipe) -> EnumAttr[Any]:
        return EVENT_TYPE.wrap(_CLASSES[value].split()[0]) if value in _CLASSES else PIPE.wrap(value)

    def parse(self, parser: Parser) -> Attribute:
        start = parser.pos
        bracketed = parser.parse_optional_characters("<")
        word = parser.parse_optional_identifier_or_str_literal()
        if word is None and not bracketed:
            return parser.parse_attribute()
        if word not in _PIPES and word not in PIPE.attribute.members:
            parser.raise_error("expected a class of op such as TLOAD, or a pipe such as PIPE_MTE2", start)
        if bracketed:
            parser.parse_characters(">")
        return (OP_TYPE if bracketed else EVENT_TYPE).wrap(word) if word in _PIPES else PIPE.attribute(word)


ENDPOINT = _Endpoint(
    "a #pto.pipe_event_type, #pto.sync_op_type or #pto.pipe attribute",
    lambda it: it.name in (EVENT_TYPE.name, OP_TYPE.name, PIPE.name),
)


def pipe_behind(endpoint: EnumAttr[str]) -> Pipe:
    return _PIPES.get(endpoint.data) or Pipe(endpoint.data)


def check_one_pipe(op: PtoOp, pipe: Pipe) -> None:
    if pipe is Pipe.ALL:
        raise op.error(f"expects one pipe, got {pipe}")
