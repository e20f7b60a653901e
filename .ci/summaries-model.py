"""summaries-model.py REPOSITORY OUT: fetches a small Llama-style chat model and writes it as GGUF for llama-server."""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download


def main(repository: str, out: str) -> None:
    def fetch(name: str) -> Path:
        return Path(hf_hub_download(repository, name))

    def fetch_json(name: str) -> Any:
        return json.loads(fetch(name).read_text(encoding="utf-8"))

    config = fetch_json("config.json")
    writer = gguf.GGUFWriter(out, arch="llama")
    describe_network(writer, config)
    describe_tokenizer(writer, config, fetch_json("tokenizer.json"))
    writer.add_chat_template(fetch_json("tokenizer_config.json")["chat_template"])

    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, weights in read_tensors(fetch("model.safetensors")):
        layer = name.removesuffix(".weight")
        if layer.endswith(("q_proj", "k_proj")):
            weights = weights[rotary_order(len(weights), head_size)]
        # Eight bits a weight run faster on a CPU. The norms have to stay floats.
        stored_as = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(layer) + ".weight", gguf.quantize(weights, stored_as), raw_dtype=stored_as)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for key, add in {
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "max_position_embeddings": writer.add_context_length,
        "num_attention_heads": writer.add_head_count,
        "num_hidden_layers": writer.add_block_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }.items():
        add(config[key])


def describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    types = [gguf.TokenType.NORMAL] * len(by_id)
    for token in tokenizer["added_tokens"]:
        types[token["id"]] = gguf.TokenType.CONTROL
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(types)
    writer.add_token_merges([" ".join(pair) for pair in merges] if isinstance(merges[0], list) else merges)
    writer.add_add_bos_token(False)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def read_tensors(path: Path) -> Iterator[tuple[str, Any]]:
    """Each tensor of a safetensors file, widened from bfloat16, which NumPy lacks."""
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
        halves = np.fromfile(file, dtype="<u2")
    for name, tensor in header.items():
        if name != "__metadata__":
            assert tensor["dtype"] == "BF16", f"{name} is {tensor['dtype']}"
            first, last = tensor["data_offsets"]
            bits = np.left_shift(halves[first // 2 : last // 2], 16, dtype=np.uint32)
            yield name, bits.view(np.float32).reshape(tensor["shape"])


def rotary_order(rows: int, head_size: int) -> list[int]:
    """Transformers pairs row i of a head with row i + half; llama.cpp pairs neighbours."""
    half = head_size // 2
    return [head + row + side for head in range(0, rows, head_size) for row in range(half) for side in (0, half)]


if __name__ == "__main__":
    main(*sys.argv[1:])
