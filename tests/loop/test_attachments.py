"""Images and PDFs in tasks."""

import base64
import json

import pytest

from helpers.lab import CLAUDE, GPT
from helpers.media import pdf, png

APIS = {"chat": {"id": GPT}, "responses": {"id": GPT, "api": "responses"}, "anthropic": {"id": CLAUDE}}
KINDS = {"chat": ["image_url", "file"], "responses": ["input_image", "input_file"], "anthropic": ["image", "document"]}
TASK = {"id": "t", "prompt": "Read the invoice.", "attachments": ["scan.png", "terms.pdf"], "contains": "total"}


@pytest.fixture
def files(lab):
    contents = {"scan.png": png(1), "other.png": png(2), "terms.pdf": pdf()}
    for name, content in contents.items():
        (lab.folder / name).write_bytes(content)
    return {name: base64.b64encode(content).decode() for name, content in contents.items()}


@pytest.mark.parametrize("api", APIS)
def test_they_reach_the_actor_the_critic_and_the_judge_and_are_stored_once(lab, server, files, api):
    server.respond = lambda seen: '{"met": false}' if "<criterion" in seen.text else f"Answer {len(server.seen)}."
    settings = {"critics": ["llm-blind"], "histories": ["full", "feedback-only"], "k": 2, "confirmations": 0}
    lab.experiment([{**TASK, "rubric": "Is right."}], models=["m"], model={"m": APIS[api]}, **settings)
    lab.run()
    assert {"<criterion" in seen.text for seen in server.seen} == {True, False} and len(server.seen) > 6
    for seen in server.seen:
        assert [block["type"] for block in seen.items[0]["content"][:2]] == KINDS[api]
        assert [json.dumps(seen.body).count(files[name]) for name in ("scan.png", "terms.pdf")] == [1, 1]
    stored = (lab.folder / "out" / "run.sqlite").read_bytes()
    assert stored.count(png(1)[:100]) == 1 and files["scan.png"][:100].encode() not in stored
    assert "Attached: scan.png (image/png" in lab.cli("show", "out", "t").out


def test_a_file_is_known_by_its_content(lab, server, files):
    def calls_with(name):
        server.seen = []
        lab.experiment([{**TASK, "attachments": name}], k=1, independent=False)
        lab.run()
        return len(server.seen)

    assert calls_with("scan.png") == 1
    (lab.folder / "scan.png").rename(lab.folder / "moved.jpg")
    assert calls_with("moved.jpg") == 0
    (lab.folder / "moved.jpg").write_bytes(png(3))
    assert calls_with("moved.jpg") == 1


@pytest.mark.parametrize(
    ("column", "each"), [("attachments", None), ("Attachments", {}), ("Scan", {"attachments": ["{{ scan }}"]})]
)
def test_a_column_names_them_and_their_tasks_are_no_copies(lab, server, files, column, each):
    lab.write(
        "rows.csv", f"id,prompt,contains,{column}\na,Read it.,x,scan.png\nb,Read it.,x, other.png\nc,Read it.,x,\n"
    )
    lab.experiment({"path": "rows.csv", **({} if each is None else {"each": each})}, k=1, independent=False)
    assert "cop" not in lab.run().words
    sent = [[name for name, text in files.items() if text in json.dumps(seen.body)] for seen in server.seen]
    assert sorted(sent) == [[], ["other.png"], ["scan.png"]]


@pytest.mark.parametrize(
    ("content", "settings", "said"),
    [
        (None, {}, "file.png, which is not a file"),
        (b"GIF? No.", {}, "is no PNG, JPEG, GIF, WebP or PDF"),
        (png(1)[:30], {}, "is cut short"),
        (b"%PDF-1.4 and no more", {}, "is damaged or has a password"),
        (png(1, 2000), {"models": [CLAUDE]}, "has 4.0 MB, and anthropic/claude-haiku-4-5 takes images of up to 3.75"),
        (png(1), {"models": ["local/some/model"]}, "takes no images"),
        (png(1), {"critics": ["llm-blind"], "critic": {"llm-blind": {"model": "deepseek/chat"}}}, "takes no images"),
        (pdf(), {"judge": "ollama/llava"}, "ollama/llava takes no PDFs"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_sent_is_refused_before_any_call(lab, server, content, settings, said):
    if content:
        (lab.folder / "file.png").write_bytes(content)
    lab.experiment([{**TASK, "attachments": ["file.png"], "rubric": "Is right."}], **settings)
    assert said in lab.run(expect=2).words
    assert not server.seen


def test_the_budget_counts_a_pdfs_pages(lab, server):
    (lab.folder / "long.pdf").write_bytes(pdf(50))
    lab.experiment([{**TASK, "attachments": "long.pdf"}], model={GPT: {"price": {"input": 10, "output": 0}}})
    assert "does not cover" in lab.cli("run", "experiment.toml", "--max-cost", "0.5").words
    assert not server.seen


def test_an_agent_can_pass_them_on_as_it_gets_them(lab, server, files):
    call = "openai.OpenAI().chat.completions.create(model='gpt-6-luna', messages=messages)"
    lab.write("app.py", f"import openai\ndef agent(messages):\n    return {call}.choices[0].message.content")
    lab.experiment([TASK], models=["app.py:agent"], k=1)
    lab.run()
    assert [block["type"] for block in server.seen[0].items[0]["content"]] == ["image_url", "file", "text"]
    shown = lab.cli("show", "out", "t", "--prompts").out
    assert "[image/png " in shown and files["scan.png"][:100] not in shown
    assert files["scan.png"][:100].encode() not in (lab.folder / "out" / "run.sqlite").read_bytes()
