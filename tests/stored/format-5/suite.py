def test_stored(ablation):
    ablation.assert_matches_baseline(ablation("experiment.toml", max_repeats=2))
