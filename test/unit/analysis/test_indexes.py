"""The indexes that keep large inputs linear give the answers of a plain search."""

from hypothesis import given, settings
from hypothesis import strategies as st

import ptopy
from ptopy.diagnostics import Location, Source
from ptopy.dialects.pto.functions import definition_of, functions_fixed, functions_in, functions_named
from ptopy.dialects.utils.properties import STRING
from ptopy.dialects.utils.traversal import ops_in

CONTAINER = """module {
  module { func.func private @f() { return } }
  module { func.func @f() { return } }
  module { func.func private @f() }
}
"""


@settings(derandomize=True, deadline=None)
@given(st.text("a\n\x0c", max_size=12))
def test_a_line_number_counts_the_newlines_before_it(text):
    source = Source(text, first_line=3)
    for offset in range(len(text) + 1):
        assert Location(source, offset).line == 3 + text.count("\n", 0, offset)


def test_functions_are_found_alike_with_and_without_the_index():
    module = ptopy.parse(CONTAINER)
    private, public = functions_in(module)
    declaration = ops_in(module.body.block)[2].body.block.first_op
    with functions_fixed():
        assert (functions_named(module, "f"), functions_named(module, "g")) == ([private, public], [])
        assert definition_of(declaration) is public
    assert functions_named(module, "f") == [private, public]
    public.properties["sym_name"] = STRING.wrap("g")
    with functions_fixed():
        assert functions_named(module, "g") == [public]
        assert definition_of(declaration) is declaration
