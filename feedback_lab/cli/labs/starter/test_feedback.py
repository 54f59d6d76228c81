def test_loop_has_not_got_worse(ablation):
    """Record once with `pytest --feedback-record --feedback-update`, and commit __feedback__/."""
    result = ablation("experiment.toml")
    ablation.assert_matches_baseline(result)
