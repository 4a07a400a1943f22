"""A seeded sample of what `make fuzz` runs."""

import fuzzing

from ptopy.passes.options import Options


def test_mutated_inputs_compile_or_get_a_diagnostic():
    compiled, faults = fuzzing.run(range(600), fuzzing.own_inputs())
    assert faults == {}
    assert compiled > 30  # the mutations do reach the passes


def test_the_inputs_themselves_go_through_the_whole_pipeline():
    """A lit test runs one pass, so the others would never see its forms."""
    options = Options(sync="insert", level=None)
    assert sum(fuzzing.try_case(text, options) for text in fuzzing.own_inputs()) > 200
