from pass_orders import outcome


def test_no_order_of_passes_changes_a_result_or_adds_a_race():
    outcomes = [outcome(seed) for seed in range(12)]
    assert set(outcomes) <= {"same", "refused"}
    assert outcomes.count("same") >= 8
