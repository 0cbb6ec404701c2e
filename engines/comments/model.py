"""The scores that need no labels from the teacher."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from engines.comments.cleaning import for_model, parts
from engines.comments.examples import OUTPUTS, written_examples
from engines.comments.grams import gram_scores
from engines.comments.logistic import fit_logistic
from engines.progress import Progress, silent
from engines.text.adapter import Adapter, Vectors
from engines.text.encoder import Encoder, shared_encoder, unit

WEIGHTS = Path(__file__).with_name("weights")

# These are about a comment as a whole. The others hold if they hold of any passage in it.
_OVERALL = np.isin(OUTPUTS, ["negative", "junk"])
_LONG_BYTES = 200
# What a sentence's log-odds lose for being out of context, and one of many tries. Only alarms are heard this way.
_DOUBT = np.array(
    [{"distress": 1.0, "abusive": 1.0, "urgent": 2.0}.get(output, np.inf) for output in OUTPUTS], np.float32
)


@dataclass(frozen=True)
class Reading:
    vectors: Vectors
    """A unit vector for each text."""
    logits: Vectors
    """A column for each of OUTPUTS."""


@dataclass(frozen=True, eq=False)
class Model:
    encoder: Encoder
    vector_weights: Vectors
    bias: Vectors
    rarity: Vectors
    gram_weights: Vectors
    gram_outputs: list[int]

    @property
    def tuned(self) -> bool:
        return self.encoder.adapter is not None

    def read(self, texts: Sequence[str], progress: Progress = silent, wording: bool = True) -> Reading:
        """Without `wording` it is quicker, and the outputs that use n-grams are not to be relied on."""
        passages = self.encoder.passages(texts, progress)
        scores = (passages.vectors if self.tuned else unit(passages.vectors)) @ self.vector_weights + self.bias
        logits = np.where(_OVERALL, passages.mean(scores), np.maximum.reduceat(scores, passages.starts))
        if wording and self.gram_outputs:
            logits[:, self.gram_outputs] += gram_scores(texts, self.rarity, self.gram_weights)
        return Reading(unit(passages.mean(passages.vectors)), logits)

    def read_closely(self, texts: Sequence[str], watched: Iterable[int], progress: Progress = silent) -> Reading:
        """Also read the long `watched` texts a sentence at a time, since one cry for help is lost in a page of calm."""
        reading = self.read(texts, progress)
        long = (row for row in watched if len(texts[row].encode()) > _LONG_BYTES)
        found = [(row, for_model(part)) for row in long for part in dict.fromkeys(parts(texts[row]))]
        if found:
            rows, sentences = zip(*found, strict=True)
            np.maximum.at(reading.logits, list(rows), self.read(sentences, progress).logits - _DOUBT)
        return reading

    def topics(self, vectors: Vectors) -> Vectors:
        """What is left of some vectors without the labels, and without what complaints have in common anywhere."""
        remainder: Vectors = vectors - self._usual_complaint
        if self.tuned:
            labels = np.linalg.qr(self.vector_weights)[0]
            remainder -= remainder @ labels @ labels.T
        return remainder

    @cached_property
    def _usual_complaint(self) -> Vectors:
        complaints = [for_model(example.text) for example in written_examples() if "complaint" in example.tags]
        mean: Vectors = self.encoder.encode(complaints[::4]).mean(axis=0)
        return mean


def load_model(progress: Progress = silent) -> Model:
    about = json.loads((WEIGHTS / "model.json").read_bytes())
    adapter = Adapter(WEIGHTS / "adapter.safetensors", about["adapter"], about["encoder"], about["window"])
    return _model_for(shared_encoder(adapter, progress))


@cache
def _model_for(encoder: Encoder) -> Model:
    heads = load_file(WEIGHTS / "heads.safetensors")
    rarity, grams = heads["rarity"].astype(np.float32), heads["grams"].astype(np.float32)
    if encoder.adapter:
        return Model(encoder, heads["vector"], heads["bias"], rarity, grams, heads["gram_outputs"].tolist())
    return Model(encoder, *_fit_on_examples(encoder), rarity, grams, gram_outputs=[])


def _fit_on_examples(encoder: Encoder) -> tuple[Vectors, Vectors]:
    """The shipped weights fit one encoder only, so another one learns from the written examples instead."""
    examples = written_examples()
    vectors = encoder.encode([for_model(example.text) for example in examples])
    centre = vectors.mean(axis=0)
    # Encoders differ widely in how far apart they put texts.
    scale = 4 / np.linalg.norm(vectors - centre, axis=1).mean()
    weights, biases = [], []
    for targets in np.array([example.targets for example in examples]).T:
        known = ~np.isnan(targets)
        blocks = [(vectors[known] - centre) * scale, np.full((known.sum(), 1), 10.0)]
        slopes, (bias,) = fit_logistic(blocks, targets[known])
        weights.append(slopes * scale)
        biases.append(10 * bias - centre @ weights[-1])
    return np.array(weights, np.float32).T, np.array(biases, np.float32)
