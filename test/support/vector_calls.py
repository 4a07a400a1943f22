"""Short kernels of Vector ops for the checker, in which `tadd a b -> d` is an op on named tiles."""

import re

from sim_kernels import expand

from ptopy.sim import check

_SCALARS = {"f32": "2.0", "f16": "2.0", "i32": "5", "i16": "5", "i8": "5", "index": "0"}
_SPACING = 32768  # between tiles with no address of their own
_CALL = re.compile(r"(t\w+|m\w+) ([\w ]*?) ?(\{.*\})? ?-> ([\w ]+?)( \{.*\})?")


def kernel(steps: str, arch: str, **operands: str) -> str:
    """An operand is `8x64xf32, valid=8x4`, with an optional ` @ADDRESS`, or else `gm 8x64xf32`.

    A dynamic valid shape is given as `valid=?8x?4`. Each scalar type's name stands for a constant.
    """
    types = {name: name for name in _SCALARS}
    lines = [f"%{name} = arith.constant {number} : {name}" for name, number in _SCALARS.items()]
    parameters = []
    for place, (name, text) in enumerate(operands.items()):
        if text.startswith("gm "):
            types[name] = f"!pto.partition_tensor_view<{text[3:]}>"
            parameters.append(f"%{name}: {types[name]}")
            continue
        shape, _, address = text.partition(" @")
        types[name] = f"!pto.tile_buf<vec, {re.sub(r'[?]([0-9]+)', '?', shape)}>"
        lines.append(f"%{name}_at = arith.constant {address or place * _SPACING} : i64")
        valid = dict(zip(("valid_row", "valid_col"), re.findall(r"[?](\d+)", shape), strict=False))
        lines += [f"%{name}_{key} = arith.constant {extent} : index" for key, extent in valid.items()]
        given = "".join(f" {key} = %{name}_{key}" for key in valid)
        lines.append(f"%{name} = pto.alloc_tile addr = %{name}_at{given} : {types[name]}")

    def listed(names: str, attributes: str | None = None) -> str:
        values = ", ".join(f"%{name}" for name in names.split())
        return f"{values} {attributes or ''} : {', '.join(types[name] for name in names.split())}"

    for step in expand(steps).splitlines():
        call = _CALL.fullmatch(step)
        lines.append(
            f"pto.{call[1]} ins({listed(call[2], call[3])}) outs({listed(call[4])}){call[5] or ''}"
            if call
            else step
        )
    body = "\n".join(lines)
    return f"""module attributes {{pto.target_arch = "{arch}"}} {{
func.func @kernel({", ".join(parameters)}) {{\n{body}\npto.barrier <PIPE_ALL>\nreturn\n}}\n}}"""


def findings(steps: str, arch: str = "a3", **operands: str) -> list[str]:
    """Each is its kind, and its message."""
    found = check(kernel(steps, arch, **operands)).findings  # of a kernel that does not fill its tiles
    return [f"{each.kind}: {each.message}" for each in found if each.kind != "unwritten-read"]
