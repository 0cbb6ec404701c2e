import math

import numpy as np
import pytest
import torch

from engines.comments import textcnn_fdc
from engines.comments.corpus import corpus_of
from engines.comments.records import LABELS, Comment, Survey
from engines.comments.textcnn import TextCnn
from engines.comments.token_vectors import TokenVectors
from engines.progress import silent
from engines.text.encoder import shared_encoder


def test_the_loss_divides_each_logit_by_its_normalised_temperature():
    rare = 9**0.3
    expected = math.log1p(math.exp(2 * (1 + rare) - 1 * (1 + rare) / rare))
    loss = textcnn_fdc.fdc_loss(torch.tensor([[2.0, 1.0]]), torch.tensor([1]), torch.tensor([90.0, 10.0]))
    assert loss.item() == pytest.approx(expected)


def test_compensation_favours_the_rare_class(monkeypatch):
    monkeypatch.setattr("engines.comments.textcnn._MIN_STEPS", 30)
    comments = [Comment("okay", labels={"negative": row < 4}) for row in range(40)]
    tokens = TokenVectors(corpus_of(Survey(comments)), shared_encoder(), torch.device("cpu"))
    arguments = tokens, LABELS.index("negative"), np.arange(40), np.arange(1), silent

    def plain_loss(logits, classes, counts):
        return torch.nn.functional.cross_entropy(logits, classes)

    assert textcnn_fdc.predict(*arguments)[0] > 1.5 * textcnn_fdc.predict(*arguments, loss=plain_loss)[0]


def test_the_textcnn_equals_max_pooled_convolutions():
    generator = torch.Generator().manual_seed(0)
    cnn = TextCnn(4, generator, sizes=(1, 3), filters=5).eval()
    vectors = torch.randn(1, 7, 4, generator=generator)
    expected = []
    for size, layer in zip(cnn.sizes, cnn.convolutions, strict=True):
        padded = torch.nn.functional.pad(vectors.transpose(1, 2), (0, size - 1))
        kernel = layer.weight.view(5, size, 4).transpose(1, 2)
        expected.append(torch.nn.functional.conv1d(padded, kernel, layer.bias).relu().amax(dim=2))
    torch.testing.assert_close(cnn(vectors, torch.ones(1, 7, dtype=torch.bool)), torch.cat(expected, dim=1))
