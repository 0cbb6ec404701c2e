"""A tiny random BERT, and one vector cache for the tests that use the real encoder."""

import json
from itertools import product

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WIDTH = 32
WINDOW = 16


def tiny_encoder(folder, seed=0, layers=1):
    """Its vocabulary is the lower-case letters."""
    folder.mkdir(parents=True)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *"abcdefghijklmnopqrstuvwxyz"]
    tokenizer = Tokenizer(models.BPE({token: id_ for id_, token in enumerate(vocabulary)}, [], unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    specials = [("[CLS]", 2), ("[SEP]", 3)]
    tokenizer.post_processor = processors.TemplateProcessing(single="[CLS] $A [SEP]", special_tokens=specials)
    tokenizer.enable_truncation(WINDOW)
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "bert",
        "vocab_size": len(vocabulary),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "max_position_embeddings": WINDOW,
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-12,
    }
    (folder / "config.json").write_text(json.dumps(config))

    rng = np.random.default_rng(seed)
    tables = {"word": len(vocabulary), "position": WINDOW, "token_type": 2}
    weights = {f"embeddings.{name}_embeddings.weight": rng.normal(size=(n, WIDTH)) for name, n in tables.items()}
    stack = [f"encoder.layer.{layer}." for layer in range(layers)]
    dense = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for layer, name in product(stack, [*dense, "attention.output.dense", "intermediate.dense", "output.dense"]):
        weights[f"{layer}{name}.weight"] = rng.normal(0, 0.2, (WIDTH, WIDTH))
        weights[f"{layer}{name}.bias"] = rng.normal(0, 0.2, WIDTH)
    for name in ("embeddings", *map("".join, product(stack, ["attention.output", "output"]))):
        weights[f"{name}.LayerNorm.weight"] = rng.normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = rng.normal(0, 0.2, WIDTH)
    save_file({name: each.astype(np.float32) for name, each in weights.items()}, folder / "model.safetensors")
    return folder


@pytest.fixture
def vector_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "vectors"
    monkeypatch.setenv("COURSELENS_DATA_DIR", str(folder))
    return folder
