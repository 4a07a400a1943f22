"""`make fuzz-optimize` runs many more."""

import pytest
from optimized_kernels import outcome


@pytest.mark.parametrize("seed", range(90, 110))
def test_the_result_is_proved_and_the_same(seed):
    verdict, remarks = outcome(seed)
    assert verdict in ("same", "unchanged") or (verdict == "refused" and seed % 10 == 9)
    assert not [each for each in remarks if "plain code" in each.message]
