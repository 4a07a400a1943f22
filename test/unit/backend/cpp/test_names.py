"""Whatever the input calls its functions and values, the C++ compiles and means the same."""

import re

import pytest
from paths import EXAMPLES
from real_headers import build, needs_headers

import ptopy
from ptopy.backend.cpp.symbols import spelling_of

EXAMPLE = EXAMPLES / "matmul_relu.mlir"
HOSTILE = r"""class main NULL INT32_MIN __gm__ __builtin_bit_cast Shape Event TADD TMATMUL_ACC Results_pair
a\0A#error a*/b a\22b \C3\A9 0 _ PTO_INST ptopy_high_product"""


def words_printed():
    return set(re.findall(r"[A-Za-z_]\w*", ptopy.compile(EXAMPLE)))


@pytest.mark.parametrize(
    "name", ["GEMM", "TOPK", "TROWMAX_SMALL", "MatmulKernel", "tadd", "__helper", "Vec_1x2"]
)
def test_other_names_are_kept_for_the_linker(name):
    assert spelling_of(name) == name


def test_a_function_cannot_take_the_place_of_an_instruction():
    tile = "!pto.tile_buf<vec, 1x8xf32>"
    add = f"pto.tadd ins(%b, %c : {tile}, {tile}) outs(%a : {tile})"
    cpp = ptopy.compile(f"func.func @TADD(%a: {tile}, %b: {tile}, %c: {tile}) {{\n{add}\nreturn\n}}")
    assert "void TADD_(" in cpp
    assert "  TADD(a, b, c);" in cpp


@needs_headers
def test_every_word_of_the_output_can_be_a_name(tmp_path):
    example = EXAMPLE.read_text()
    names = sorted((words_printed() | set(HOSTILE.split())) - set(re.findall(r"@(\w+)", example)))
    functions = "".join(f'func.func @"{name}"() {{\nreturn\n}}\n' for name in names)
    calls = "".join(f'call @"{name}"() : () -> ()\n' for name in names)
    parameters = ", ".join(f"%{name}: i32" for name in names if name.isidentifier())
    caller = f"func.func @pair({parameters}) -> (i32, i32) {{\n{calls}return %Tile, %TADD : i32, i32\n}}\n"
    source = tmp_path / "names.cpp"
    source.write_text(ptopy.compile(functions + caller + example))
    assert build(source, "-fsyntax-only") == ""
