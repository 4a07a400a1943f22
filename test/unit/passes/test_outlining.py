"""Moving ops of a mixed kernel into a callee, a helper or a sibling changes neither result nor verdict."""

import warnings

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from mixed_kernels import FORMS, STEPS, VIEWS, kernel, lines_of

import ptopy
from ptopy.sim import check, run


def outcome(text, pipeline):
    module = ptopy.parse(text)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        ptopy.run_passes(module, pipeline)
        errors = {finding.kind for finding in check(module).errors}
        arrays = [(np.arange(256, dtype=np.float32).reshape(16, 16) % 3 - 1) for _ in VIEWS]
        run(module, *arrays)
    return errors, None if errors else [each.tolist() for each in arrays]


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=6), st.sampled_from(list(FORMS)), st.data())
def test_outlining_keeps_the_result_and_the_verdict(steps, form, data):
    lines = lines_of(steps)
    start = data.draw(st.integers(0, len(lines) - 1))
    end = data.draw(st.integers(start + 1, len(lines)))
    wanted = outcome(kernel(lines), "pto-lower")
    assert outcome(kernel(lines, start, end, form), "pto-lower") == wanted
    split = "pto-normalize-uncovered-tile-sections,vpto-split-cv-module,pto-lower"
    assert outcome(kernel(lines, start, end, form), split) == wanted
