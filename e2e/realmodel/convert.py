"""convert.py MODEL OUT: downloads a Granite 4.0 or SmolLM3 model from Hugging Face, and writes it as 8-bit GGUF.

llama.cpp's own converter does the same, but needs PyTorch.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (it teaches NumPy the bfloat16 that the weights are in)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

# llama.cpp's names for each model's architecture, and for its way of splitting words.
FAMILIES = {"granitemoehybrid": (gguf.MODEL_ARCH.GRANITE, "dbrx"), "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe")}


def write_shape(out: gguf.GGUFWriter, config: dict) -> None:
    numbers = {
        "num_hidden_layers": out.add_block_count,
        "max_position_embeddings": out.add_context_length,
        "hidden_size": out.add_embedding_length,
        "intermediate_size": out.add_feed_forward_length,
        "num_attention_heads": out.add_head_count,
        "num_key_value_heads": out.add_head_count_kv,
        "rope_theta": out.add_rope_freq_base,
        "rms_norm_eps": out.add_layer_norm_rms_eps,
        "attention_multiplier": out.add_attention_scale,
        "embedding_multiplier": out.add_embedding_scale,
        "residual_multiplier": out.add_residual_scale,
        "logits_scaling": out.add_logit_scale,
    }
    for key, add in numbers.items():
        if key in config:
            add(config[key])


def write_vocabulary(out: gguf.GGUFWriter, folder: Path, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    special = {token["content"]: token["special"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    kinds = {None: gguf.TokenType.NORMAL, True: gguf.TokenType.CONTROL, False: gguf.TokenType.USER_DEFINED}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre(splitter)
    out.add_token_list(tokens)
    out.add_token_types([kinds[special.get(token)] for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def read_weights(folder: Path, config: dict) -> Iterator[tuple[str, np.ndarray]]:
    """Yields the weights under the names, and in the layout, of Llama's."""
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, "numpy") as file:
            for name in file.keys():
                weights, part = file.get_tensor(name).astype(np.float32), name.split(".")[-2]
                if part in heads:  # Rotary pairs are a half head apart here, and side by side in llama.cpp.
                    halves = weights.reshape(heads[part], 2, -1, weights.shape[-1])
                    yield name, halves.transpose(0, 2, 1, 3).reshape(weights.shape)
                elif part == "input_linear":
                    for half, projection in zip(np.split(weights, 2), ("gate_proj", "up_proj")):
                        yield name.replace("shared_mlp.input_linear", "mlp." + projection), half
                else:
                    yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights


def main(model: str, path: str) -> None:
    folder = Path(snapshot_download(model, allow_patterns=["*.json", "*.jinja", "*.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    architecture, splitter = FAMILIES[config["model_type"]]
    out = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[architecture])
    write_shape(out, config)
    write_vocabulary(out, folder, splitter)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, weights in read_weights(folder, config):
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
