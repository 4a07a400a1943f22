"""The files that take a kernel to a device: its C++, a launcher, a Python wrapper and a build script."""

import os
from collections.abc import Collection

from jinja2 import Environment, PackageLoader, StrictUndefined

from ptopy.driver.folders import write_folder
from ptopy.lang.dtypes import spelling
from ptopy.lang.formulas import Formula
from ptopy.lang.launch import Launch
from ptopy.lang.places import mistake
from ptopy.target import DTYPES, Arch, Core

_MARK = "Exported by ptopy. The next export replaces this file."
_FILES = {"{}_launch.cpp": "launch.cpp.j2", "{}_npu.py": "wrapper.py.j2", "build_{}.sh": "build.sh.j2"}
_SUFFIXES = {Core.CUBE: "-cube", Core.VECTOR: "-vec"}


def write_export(
    folder: str, symbol: str, cpp: str, launch: Launch, arch: Arch, cores: Collection[Core]
) -> None:
    """All files or none. `cores` are the kinds that the kernel uses."""
    for each in launch.parameters:
        if each.role == "scalar" and each.dtype.kind not in "iu" and each.dtype != "float32":
            raise mistake(f"a host cannot pass the {each.dtype} scalar '{each.name}'", "make it a pto.f32")
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"cpp": lambda dtype: DTYPES[spelling(dtype)].cpp, "python": _python}
    # The blocks of a Vector-only build are Vector cores; those of a mixed build would each run it twice.
    suffix = _SUFFIXES[next(iter(cores))] if len(cores) == 1 else ""
    facts = {"mark": _MARK, "symbol": symbol, "launch": launch, "is_a5": arch.is_a5, "suffix": suffix}
    files = {
        name.format(symbol): environment.get_template(each).render(facts) for name, each in _FILES.items()
    }
    files[f"{symbol}.cpp"] = f"// {_MARK}\n{cpp}"
    write_folder(folder, files, lambda path: {name for name in files if _is_marked(os.path.join(path, name))})


def _is_marked(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return _MARK.encode() in file.read(200)


def _python(given: object) -> str:
    """A name alone is written as a string, since the wrapper may learn its value from a tensor."""
    if isinstance(given, tuple):
        return f"[{', '.join(map(_python, given))}]"
    if isinstance(given, Formula):
        return f"lambda n: {_looked_up(given)}" if given.operands else ascii(given.symbol)
    return ascii(given)


def _looked_up(formula: int | Formula) -> int | Formula:
    if isinstance(formula, int):
        return formula
    if not formula.operands:
        return Formula(f"n[{formula.symbol!a}]")
    return Formula(formula.symbol, tuple(map(_looked_up, formula.operands)))
