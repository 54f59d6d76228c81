from pathlib import Path


def test_stored(ablation):
    for experiment in ["experiment.toml", *sorted(Path(__file__).parent.glob("datasets/*.toml"))]:
        ablation.assert_matches_baseline(ablation(experiment))
