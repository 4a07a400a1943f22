"""Kernels of Cube micro-ops, written without their constants, pointers and types.

A line is an op as the IR has it, up to its colon. `#16` is a constant of i64, `#0.5:f32` one of another
type, and `@l1:f16:512` a pointer to an address. `%name` is an array.
"""

import re
import warnings

import numpy as np
from simulate import pointer

from ptopy.sim import run

_OPERAND = re.compile(r"#[\w.:+-]+|@[\w.:!]+|%\w+")


def kernel(*lines, **arrays):
    """A line that has its own types is left as it is; `$` in them stands for the next operand's."""
    types = {f"%{name}": each.type for name, each in arrays.items()}
    head, names = [], {}

    def value(text):
        if text[0] != "%" and text not in names:
            if text[0] == "#":
                number, _, type_ = text[1:].partition(":")
                made, type_ = f"arith.constant {number} : {type_ or 'i64'}", type_ or "i64"
            else:
                space, dtype, address = text[1:].split(":")
                type_ = f"!pto.ptr<{dtype}, {space}>"
                made = f"pto.castptr {value(f'#{address}')} : i64 -> {type_}"
            names[text] = f"%v{len(names)}"
            types[names[text]] = type_
            head.append(f"{names[text]} = {made}")
        return names.get(text, text)

    body = []
    for line in lines:
        line = _OPERAND.sub(lambda found: value(found[0]), line)
        listed = [types[name] for name in re.findall(r"%\w+", line) if name in types]
        if listed and " : " not in line:
            line += f" : {', '.join(listed)}"
        body.append(re.sub(r"\$", lambda _, rest=iter(listed): next(rest), line))  # noqa: B008
    parameters = ", ".join(f"%{name}: {each.type}" for name, each in arrays.items())
    text = "\n".join([*head, *body])
    return f"func.func @kernel({parameters}) attributes {{pto.entry}} {{\n{text}\nreturn\n}}"


def run_lines(*lines, **arrays):
    """Arrays are changed in place. A warning is an error."""
    given = {name: pointer(each) if isinstance(each, np.ndarray) else each for name, each in arrays.items()}
    with warnings.catch_warnings(action="error"):
        run(kernel(*lines, **given), *(each.content for each in given.values()), arch="a5")


def boxed_load(name, target, rows, cols, stride, pitch, mode="nd2nz", small=0):
    return (
        f"pto.mte_gm_l1_frac %{name}, {target}, {mode}, shape(#{rows}, #{cols}), src_layout(#{stride}), "
        f"dst_group(#1, #1, #{pitch}, #0), ctrl(#0, #{small}:i1) : $, $, {mode}, shape i64, i64, "
        "src_layout(i64), dst_group i64, i64, i64, i64, ctrl i64, i1"
    )
