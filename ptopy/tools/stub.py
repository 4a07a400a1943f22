"""Writes the stub of `ptopy.dialects.pto`, which types each op's constructor from its IRDL definition."""

from ptopy.dialects.context import pto_dialect
from ptopy.dialects.pto.enums import EnumAttr
from ptopy.dialects.utils.fields import FIELDS, Field, Fields

_HEADER = """\
# Made by `python -m ptopy.tools.reference`. Do not edit.
from collections.abc import Sequence

from xdsl.ir import Attribute, Dialect, Operation, Region, SSAValue

{imports}

_Value = SSAValue | Operation
PTO: Dialect
"""


def _parameter(field: Field) -> str:
    one = "Attribute" if field.is_result else "_Value"
    if field.most is None:
        return f"{field.name}: Sequence[{one}] = ()"
    is_implied = field.is_result and (field.constraint.same_as or field.constraint.only)
    return f"{field.name}: {one}" + " | None = None" * bool(is_implied or not field.least)


def _constructor(fields: Fields) -> str:
    positional = [field for field in fields.operands if field.least]
    named = [_parameter(field) for field in fields.by_name.values() if field not in positional]
    named += [f"{name}: Region" for name in fields.regions]
    for name, prop in fields.properties.items():
        choices = ["Attribute", prop.kind.PYTHON_TYPE, "" if prop.is_required else "None = None"]
        named.append(f"{name}: {' | '.join(filter(None, choices))}")
    parameters = ["self", *map(_parameter, positional), *(["*", *named] if named else [])]
    return f"def __init__({', '.join(parameters)}) -> None: ..."


def stub() -> str:
    dialect = pto_dialect()
    homes = {cls.__module__: None for cls in dialect.operations}
    imports = [f"import {home}" for home in homes]
    lines = [
        f"class {cls.__name__}({cls.__module__}.{cls.__name__}):\n    {_constructor(FIELDS[cls])}"
        for cls in dialect.operations
    ]
    for cls in dialect.attributes:
        if issubclass(cls, EnumAttr):
            lines.append(f"class {cls.__name__}({EnumAttr.__module__}.EnumAttr[str]): ...")
        else:
            imports.append(f"from {cls.__module__} import {cls.__name__} as {cls.__name__}")
    return "\n".join(
        [_HEADER.format(imports="\n".join(sorted([*imports, f"import {EnumAttr.__module__}"]))), *lines, ""]
    )
