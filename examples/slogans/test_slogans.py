"""A feedback regression suite. It replays a real model's recorded replies, so it needs no model and no key."""


def test_slogan_loop(ablation):
    result = ablation("experiment.toml")
    ablation.assert_matches_baseline(result)
