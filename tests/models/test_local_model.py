"""The in-process route, on a tiny model with random weights, so that nothing is downloaded."""

import json
import subprocess
import sys

import numpy as np
import pytest
from gguf.vocab import bytes_to_unicode
from safetensors.numpy import save_file

from helpers.server import WORDS

pytestmark = pytest.mark.slow

WIDTH = 64
TEMPLATE = "{% for m in messages %}<|{{ m['role'] }}|>{{ m['content'] }}<|end|>{% endfor %}<|assistant|>"


@pytest.fixture
def tiny(lab, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(lab.folder / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    tokens = ["<|end|>", *bytes_to_unicode().values(), "ab"]
    tokenizer = {
        "added_tokens": [{"id": 0, "content": tokens[0], "special": True}],
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
        "model": {"vocab": {token: index for index, token in enumerate(tokens)}, "merges": ["a b"]},
    }
    config = {"model_type": "llama", "vocab_size": len(tokens), "hidden_size": WIDTH, "intermediate_size": WIDTH}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 1, "max_position_embeddings": 512}
    config |= {"rms_norm_eps": 1e-5, "rope_theta": 1e4, "bos_token_id": 0, "eos_token_id": 0}
    for name, content in {
        "tokenizer": tokenizer,
        "config": config,
        "tokenizer_config": {"chat_template": TEMPLATE},
    }.items():
        lab.write(f"tiny/{name}.json", json.dumps(content))
    dice = np.random.default_rng(0)
    matrices = [*(f"self_attn.{x}_proj" for x in "qkvo"), *(f"mlp.{x}_proj" for x in ("gate", "up", "down"))]
    weights = {f"layers.0.{name}": dice.normal(0, 0.1, (WIDTH, WIDTH)) for name in matrices}
    weights |= {
        name: np.ones(WIDTH) for name in ("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm")
    }
    weights["embed_tokens"] = np.zeros((len(tokens), WIDTH))
    # Only letters get a weight, so that what the model says is valid text.
    letters = [index for index, token in enumerate(tokens) if token.isascii()]
    weights["embed_tokens"][letters] = dice.normal(0, 1, (len(letters), WIDTH))
    save_file(
        {f"model.{name}.weight": value.astype(np.float32) for name, value in weights.items()}, "tiny/model.safetensors"
    )


def run_in_a_process():
    command = [sys.executable, "-m", "feedback_lab", "run", "experiment.toml", "--out", "out"]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_safetensors_folder_is_converted_and_run_and_can_outgrow_its_context(lab, tiny):
    tasks = [
        {"id": name, "prompt": "Say. " * length, "contains": WORDS[0]} for name, length in (("short", 1), ("long", 200))
    ]
    table = {"id": "local/tiny", "max_tokens": 4, "context": 256, "temperature": 0, "concurrency": 1}
    lab.experiment(tasks, models=["m"], model={"m": table}, critics=["verdict"], k=2, independent=False)
    done = run_in_a_process()
    assert done.returncode == 0, done.stderr
    assert [(line["task"], line["usage"]["actor"]["output_tokens"]) for line in lab.log()] == [("short", 4)] * 2
    assert lab.report()["arms"][0]["incidents"] == {"out of context": 1, "truncated": 2}
    assert lab.report()["spent"]["cost"] == 0


def test_a_model_of_another_kind_is_refused_with_the_way_round(lab, tiny):
    lab.write("tiny/config.json", json.dumps({"model_type": "gpt2"}))
    lab.experiment(1, models=["local/tiny"])
    done = run_in_a_process()
    assert done.returncode == 2 and "FILE.gguf" in done.stderr and "Traceback" not in done.stderr
