"""The shipped classifier, which needs no labels from the teacher.

It is multi-label logistic regression on the encoder's vector v and the TF-IDF vector x of character n-grams:

    logit = v · vector_weights + x · ngram_weights + bias

training/comments fits the weights.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from engines.comments.cleaning import clauses, normalise
from engines.comments.ngrams import ngram_scores
from engines.comments.records import OUTPUTS
from engines.comments.synthetic import synthetic_comments
from engines.common.logistic import fit_logistic
from engines.progress import Progress, silent
from engines.text.adapter import Adapter, Vectors
from engines.text.encoder import Encoder, shared_encoder, unit

WEIGHTS = Path(__file__).with_name("weights")

# These describe a comment as a whole, so its passages' logits are averaged. The others take the highest.
_IS_AVERAGED = np.isin(OUTPUTS, ["negative", "junk"])
_LONG_BYTES = 200
# Subtracted from a single sentence's logit, since it lacks context and is the highest of many.
# An infinite penalty means that the output is never taken from a single sentence.
_SENTENCE_PENALTY = np.array(
    [{"distress": 1.0, "abusive": 1.0, "urgent": 2.0}.get(output, np.inf) for output in OUTPUTS], np.float32
)


@dataclass(frozen=True)
class ClassifierOutput:
    vectors: Vectors
    """A unit vector for each text."""
    logits: Vectors
    """A column for each of OUTPUTS."""


@dataclass(frozen=True, eq=False)
class Classifier:
    encoder: Encoder
    vector_weights: Vectors
    bias: Vectors
    idf: Vectors
    ngram_weights: Vectors
    ngram_outputs: list[int]

    @property
    def tuned(self) -> bool:
        return self.encoder.adapter is not None

    def classify(self, texts: Sequence[str], progress: Progress = silent, use_ngrams: bool = True) -> ClassifierOutput:
        """Without `use_ngrams` it is quicker, but the logits of `ngram_outputs` are incomplete."""
        passages = self.encoder.passages(texts, progress)
        scores = (passages.vectors if self.tuned else unit(passages.vectors)) @ self.vector_weights + self.bias
        logits = np.where(_IS_AVERAGED, passages.mean(scores), np.maximum.reduceat(scores, passages.starts))
        if use_ngrams and self.ngram_outputs:
            logits[:, self.ngram_outputs] += ngram_scores(texts, self.idf, self.ngram_weights)
        return ClassifierOutput(unit(passages.mean(passages.vectors)), logits)

    def classify_with_sentences(
        self, texts: Sequence[str], rows_to_split: Iterable[int], progress: Progress = silent
    ) -> ClassifierOutput:
        """Also score each sentence of the long texts in `rows_to_split`: one urgent sentence is lost in a calm page."""
        scored = self.classify(texts, progress)
        long = (row for row in rows_to_split if len(texts[row].encode()) > _LONG_BYTES)
        found = [(row, normalise(clause)) for row in long for clause in dict.fromkeys(clauses(texts[row]))]
        if found:
            rows, sentences = zip(*found, strict=True)
            np.maximum.at(scored.logits, list(rows), self.classify(sentences, progress).logits - _SENTENCE_PENALTY)
        return scored

    def topic_vectors(self, vectors: Vectors) -> Vectors:
        """The vectors less the mean complaint, with the directions that predict the labels projected out."""
        remainder: Vectors = vectors - self._mean_complaint
        if self.tuned:
            labels = np.linalg.qr(self.vector_weights)[0]
            remainder -= remainder @ labels @ labels.T
        return remainder

    @cached_property
    def _mean_complaint(self) -> Vectors:
        complaints = [normalise(example.text) for example in synthetic_comments() if "complaint" in example.tags]
        mean: Vectors = self.encoder.encode(complaints[::4]).mean(axis=0)
        return mean


def load_classifier(progress: Progress = silent) -> Classifier:
    metadata = json.loads((WEIGHTS / "model.json").read_bytes())
    adapter = Adapter(WEIGHTS / "adapter.safetensors", metadata["adapter"], metadata["encoder"], metadata["window"])
    return _classifier_for(shared_encoder(adapter, progress))


@cache
def _classifier_for(encoder: Encoder) -> Classifier:
    heads = load_file(WEIGHTS / "heads.safetensors")
    idf, ngrams = heads["rarity"].astype(np.float32), heads["grams"].astype(np.float32)
    if encoder.adapter:
        return Classifier(encoder, heads["vector"], heads["bias"], idf, ngrams, heads["gram_outputs"].tolist())
    return Classifier(encoder, *_fit_on_synthetic(encoder), idf, ngrams, ngram_outputs=[])


def _fit_on_synthetic(encoder: Encoder) -> tuple[Vectors, Vectors]:
    """The shipped weights fit one encoder only, so another one learns from the synthetic comments instead."""
    examples = synthetic_comments()
    vectors = encoder.encode([normalise(example.text) for example in examples])
    centre = vectors.mean(axis=0)
    # Encoders differ widely in how far apart they put texts.
    scale = 4 / np.linalg.norm(vectors - centre, axis=1).mean()
    weights, biases = [], []
    for targets in np.array([example.targets for example in examples]).T:
        labelled = ~np.isnan(targets)
        blocks = [(vectors[labelled] - centre) * scale, np.full((labelled.sum(), 1), 10.0)]
        slopes, (bias,) = fit_logistic(blocks, targets[labelled])
        weights.append(slopes * scale)
        biases.append(10 * bias - centre @ weights[-1])
    return np.array(weights, np.float32).T, np.array(biases, np.float32)
