"""Converts a Llama-architecture safetensors model to 8-bit GGUF, without torch."""

import json
from pathlib import Path

import gguf
import numpy as np
from filelock import FileLock
from huggingface_hub.constants import HF_ASSETS_CACHE
from numpy.typing import NDArray
from safetensors import deserialize

from feedback_lab.errors import SetupError
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import JsonObject

_Q8 = gguf.GGMLQuantizationType.Q8_0
_Q8_BLOCK = 32


def converted(folder: Path, label: str) -> Path:
    shards = sorted(folder.glob("*.safetensors"))
    stamp = digest([[str(shard.resolve()), shard.stat().st_size, shard.stat().st_mtime_ns] for shard in shards])
    target = Path(HF_ASSETS_CACHE) / "feedback-lab" / f"{stamp}.gguf"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            try:
                _convert(folder, shards, target.with_suffix(".partial"))
            except (OSError, LookupError, ValueError) as error:
                raise SetupError(
                    f"{label}: cannot convert it ({error}). Only models built like SmolLM2 are converted "
                    "from safetensors. Name any other by its GGUF file: local/OWNER/REPO/FILE.gguf."
                ) from error
            target.with_suffix(".partial").replace(target)
    return target


def _convert(folder: Path, shards: list[Path], target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] != "llama" or config.get("rope_scaling") or not shards:
        raise ValueError("it is not a plain Llama model in safetensors")
    heads = config["num_attention_heads"]
    key_heads = config.get("num_key_value_heads", heads)
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(key_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config.get("rope_theta") or config["rope_parameters"]["rope_theta"])
    _add_tokenizer(writer, folder, config["vocab_size"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for shard in shards:
        for name, tensor in sorted(deserialize(shard.read_bytes())):  # type: ignore[no-untyped-call]
            values = _as_float32(tensor)
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                values = _interleave_rotary_halves(values, heads if "q_proj" in name else key_heads)
            if not (gguf_name := names.get_name(name, try_suffixes=(".weight", ".bias"))):
                raise ValueError(f"unknown tensor {name}")
            if values.ndim == 2 and values.shape[1] % _Q8_BLOCK == 0:
                writer.add_tensor(gguf_name, gguf.quantize(values, _Q8), raw_dtype=_Q8)
            else:
                writer.add_tensor(gguf_name, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    steps = [step["type"] for step in (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", [])]
    # A wrong guess at the tokenizer would not fail: it would quietly make the model worse.
    if steps != ["Digits", "ByteLevel"]:
        raise ValueError("its tokenizer is of an unknown kind")
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = {index: token for token, index in tokenizer["model"]["vocab"].items()} | added
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens.get(index, f"[PAD{index}]") for index in range(size)])
    control, normal = gguf.TokenType.CONTROL, gguf.TokenType.NORMAL
    writer.add_token_types([control if index in added else normal for index in range(size)])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _as_float32(tensor: JsonObject) -> NDArray[np.float32]:
    if tensor["dtype"] == "BF16":
        # NumPy has no bfloat16, which is the upper half of a float32.
        values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
    else:
        values = np.frombuffer(tensor["data"], {"F16": "<f2", "F32": "<f4"}[tensor["dtype"]]).astype(np.float32)
    return values.reshape(tensor["shape"])


def _interleave_rotary_halves(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Hugging Face keeps each head's two rotary halves apart, and llama.cpp keeps them in pairs."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
