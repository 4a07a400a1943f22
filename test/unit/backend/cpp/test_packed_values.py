"""What only the VPTO backend has is refused by name on the way to C++."""

import pytest

import ptopy

PACKED = "!pto.ptr<vector<2xf16>>"


@pytest.mark.parametrize(
    ("parameters", "lines"),
    [
        (f"%p: {PACKED}", ""),
        ("%n: i64", f"%p = pto.castptr %n : i64 -> {PACKED}\n%r = pto.castptr %p : {PACKED} -> i64"),
        ("%v: vector<4xi16>", "%r = arith.addi %v, %v : vector<4xi16>"),
        ("", "%r = arith.constant dense<1.0> : vector<2xf32>"),
        ("%f: f32", "%r = math.exp %f : f32"),
        ("%f: f32", "%r = llvm.bitcast %f : f32 to i32"),
        ("%f: f32", "%r = pto.sqrt %f : f32 -> f32"),
    ],
)
def test_it_has_no_cpp_form(parameters, lines):
    type_ = lines.split()[-1] if lines else ""
    end = f"return %r : {type_}" if lines else "return"
    with pytest.raises(ptopy.CompileError, match="no C\\+\\+ form"):
        ptopy.compile(f"func.func @f({parameters}) -> ({type_}) {{\n{lines}\n{end}\n}}", arch="a5")
