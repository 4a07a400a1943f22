"""A seeded sample of what `make fuzz` runs."""

import fuzzing


def test_mutated_inputs_compile_or_get_a_diagnostic():
    compiled, faults = fuzzing.run(range(600), fuzzing.own_inputs())
    assert faults == {}
    assert compiled > 30  # the mutations do reach the passes
