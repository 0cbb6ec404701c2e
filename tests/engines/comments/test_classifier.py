from engines.comments import classifier
from engines.comments.records import OUTPUTS
from engines.comments.synthetic import synthetic_comments
from engines.text.encoder import shared_encoder


def test_an_encoder_without_the_adapter_learns_from_the_synthetic_comments(monkeypatch):
    monkeypatch.setattr(classifier, "synthetic_comments", lambda: synthetic_comments()[::6])
    encoder = shared_encoder()
    weights, bias = classifier._fit_on_synthetic(encoder)
    logits = encoder.encode(["the lectures were dull and confusing", "a wonderful course, thank you"]) @ weights + bias
    assert (logits[:, OUTPUTS.index("complaint")] > 0).tolist() == [True, False]
