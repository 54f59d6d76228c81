import pytest

from helpers.lab import CLAUDE, GPT, word_tasks

TERSE = {"critic": "diagnostics", "history": "truncated", "revise_note": "Fix only what is listed."}


def arms(lab):
    return [arm["name"] for arm in lab.report()["arms"]]


def test_designs_run_alone_unless_a_matrix_is_given(lab, server):
    lab.experiment(designs=["terse", "reflexion"], design={"terse": TERSE}, models=[GPT, CLAUDE])
    lab.run()
    assert arms(lab) == [f"{name}@{model}" for model in (GPT, CLAUDE) for name in ("terse", "reflexion", "independent")]
    lab.experiment(designs=["terse"], design={"terse": TERSE}, critics=["diagnostics"])
    lab.run()
    assert arms(lab) == [f"{name}@{GPT}" for name in ("diagnostics/full", "terse", "independent")]
    assert lab.cli("compare", "out", "terse", "diagnostics").status == 0
    assert 'revise_note "Fix only what is listed."' in lab.cli("report", "out").words


def test_designs_share_a_first_answer_wherever_the_first_prompt_is_the_same(lab, server):
    server.respond = lambda seen: f"no {len(server.seen)}"
    tables = {"terse": TERSE, "single": {"layout": "single"}, "told": {"horizon": True}, "kind": {"system": "Be kind."}}
    task = {**word_tasks(1)[0], "system": "Be formal."}
    lab.experiment([task], designs=list(tables), design=tables, k=2, independent=False)
    lab.run("--concurrency", 1)
    first = {line["arm"].partition("@")[0]: line["answer"] for line in lab.log() if line["attempt"] == 1}
    assert first["terse"] == first["single"]
    assert len(set(first.values())) == 3
    assert len(server.seen) == 3 + 4
    assert sum(seen.text.endswith("Fix only what is listed.") for seen in server.seen) == 1
    assert sum("<your_earlier_answer>" in seen.text for seen in server.seen) == 1
    assert sum("Be kind." in seen.text and "Be formal." not in seen.text for seen in server.seen) == 2


def test_a_comparison_across_runs_names_what_changed_in_a_design(lab, server):
    for out, note in (("old", "Again."), ("new", "Once more.")):
        lab.experiment(designs=["terse"], design={"terse": {**TERSE, "revise_note": note}})
        lab.run(out=out)
    assert '"Once more." against "Again."' in lab.cli("compare", "new", "terse", "terse", "--against", "old").words


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"designs": ["reflection"]}, "Did you mean 'reflexion'?"),
        ({"designs": "reflexion"}, "must be a list"),
        ({"designs": ["reflexion", "reflexion"]}, "twice"),
        ({"designs": ["recorded"], "design": {"recorded": {}}}, "cannot name a design"),
        ({"designs": ["a"], "design": {"a": {"critc": "verdict"}}}, "Did you mean 'critic'?"),
        ({"designs": ["a"], "design": {"a": {"critic": "verdic"}}}, "Did you mean 'verdict'?"),
        ({"designs": ["a"], "design": {"a": {"history": 3}}}, "a name in quotes"),
        ({"designs": ["a"], "design": {"a": {"layout": "flat"}}}, "Choose from: chat, single"),
        ({"design": "reflexion"}, "Did you mean designs"),
    ],
)
def test_a_faulty_design_costs_nothing(lab, server, settings, advice):
    lab.experiment(**settings)
    output = lab.run(expect=2)
    assert advice in output.words
    assert "experiment.toml, line" in output.words
    assert not server.seen
