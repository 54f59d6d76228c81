def test_loop_has_not_got_worse(ablation):
    """Record with `pytest --feedback-accept`, and commit __feedback__/."""
    result = ablation("experiment.toml")
    ablation.assert_matches_baseline(result)
