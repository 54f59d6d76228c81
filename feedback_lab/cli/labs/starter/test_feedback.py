def test_loop_has_not_got_worse(ablation):
    """Record with `pytest --feedback-accept`, and commit __feedback__/."""
    # A few tasks can show only a large loss, so a result that is not settled just warns.
    # To settle smaller ones, add max_repeats, so that it times the number of tasks is about 1,000.
    result = ablation("experiment.toml", inconclusive="warn")
    ablation.assert_matches_baseline(result)
