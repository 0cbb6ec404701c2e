import json
import random

import numpy as np
import pytest

from engines.progress import silent
from engines.text.adapter import Adapter
from engines.text.encoder import Encoder
from engines.text.folder import open_model
from support.encoders import WINDOW, tiny_encoder
from training.comments import export, fit
from training.comments.augment import epoch, synthetic_rows
from training.comments.rows import public_rows


def test_only_the_permitted_training_rows_are_read(tmp_path):
    header = "text,split,fold,stars,negative,sentiment,urgency,junk\n"
    for name in ("coursera", "uit_vsfc", "forum_urgency", "youtube_spam", "edurabsa"):
        rows = [
            f"{name} {split} {fold},{split},{fold},1,1,negative,5,0\n"
            for split in ("train", "dev", "test")
            for fold in "23"
        ]
        (tmp_path / name).mkdir()
        (tmp_path / name / "comments.csv").write_text(header + "".join(rows))
    texts = [row.text for row in public_rows(tmp_path, held_out="3")]
    assert texts == ["coursera train 2", "uit_vsfc train 2", "forum_urgency train 2", "youtube_spam train 2"]


def test_a_joined_comment_keeps_the_alarm_of_any_part():
    rows = epoch([], synthetic_rows(), random.Random(0))
    holding = [row for row in rows if row.source == "joined" and "I want to die" in row.text]
    assert holding
    assert all(row.target("distress") == row.target("urgent") == 1 for row in holding)


def test_the_exported_adapter_reproduces_the_trained_network(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(fit, "epoch", lambda public, synthetic, rng: synthetic[::20])
    monkeypatch.setattr(fit, "_LEARNING_RATE", 0.01)
    monkeypatch.setattr(export, "synthetic_rows", lambda: synthetic_rows()[::20])
    model = open_model(str(tiny_encoder(tmp_path / "model")), silent)
    plain = Encoder(model)
    network = fit.fit(plain, [], fit.Hyperparameters(epochs=20, adversarial=0.1), silent)
    export.export([network.weights()] * 2, [], model.fingerprint, WINDOW, tmp_path)

    about = json.loads((tmp_path / "model.json").read_text())
    tuned = Encoder(model, Adapter(tmp_path / "adapter.safetensors", about["adapter"], about["encoder"], WINDOW))
    ids, mask = fit.pad(plain.split(["too fast"])[0], network.head.weight.device)
    trained = network(network.network.get_input_embeddings()(ids), mask)[0].detach().cpu().numpy()
    assert tuned.passages(["too fast"]).vectors == pytest.approx(trained, abs=0.06)
    assert np.abs(plain.passages(["too fast"]).vectors - trained).max() > 0.2
