"""A feedback regression suite. It replays a real model's recorded replies, so it needs no model and no key."""


def test_slogan_loop(ablation):
    result = ablation("experiment.toml", max_repeats=1)
    ablation.assert_matches_baseline(result)
    result.arm("diagnostics").assert_regression_rate(at_most=0.4)
    result.arm("diagnostics").assert_cost(tokens=350)
