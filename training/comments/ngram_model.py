"""The n-gram half of the shipped classifier: ridge logistic regression on TF-IDF.

An n-gram that is in d of the N texts has the smoothed idf 1 + log((1 + N) / (1 + d)).
"""

import re
from collections.abc import Sequence

import numpy as np

from engines.comments import heads
from engines.comments.cleaning import clauses, normalise
from engines.comments.ngrams import HASH_BITS, ngram_counts, ngram_features
from engines.comments.taxonomy import OPPOSITES, POINTS
from engines.common.logistic import fit_logistic
from engines.text.adapter import Vectors
from training.comments.rows import Row, answer_targets

# These say nothing about the flags, mean nothing without their question, or were written for another model.
_LEFT_OUT = ("cold", "convabuse", "sad", "phrases", "statements", "points", "typical")
_PRIOR_SD = 3.0
_POINTS_PRIOR_SD = 12.0
_POINT_WEIGHTS = 500_000
_ANTONYMS = {
    "pace": "slow down/speed up,faster/slower,quickly/slowly,fast/slow,快/慢,rápido/lento",
    "difficulty": "harder/easier,hard/easy,难/简单,difícil/fácil",
    "workload": "too much/too little,heavy/light,多/少",
    "assessment": "harder/easier,hard/easy,难/简单,more/fewer,多/少",
    "marking": "harsh/generous,strict/lenient,严/松",
    "activities": "more/fewer,多/少",
}


def fit_ngram_model(rows: Sequence[Row], outputs: Sequence[str]) -> tuple[Vectors, Vectors, Vectors]:
    """Each n-gram's idf, its weight for each output, and each output's bias."""
    rows = [row for row in rows if row.source not in _LEFT_OUT]
    texts = [normalise(row.text) for row in rows]
    idf = (
        1 + np.log((1 + len(texts)) / (1 + np.bincount(ngram_counts(texts).indices, minlength=2**HASH_BITS)))
    ).astype(np.float32)
    features = ngram_features(texts, idf) * _PRIOR_SD
    sources = np.unique([row.source for row in rows], return_inverse=True)[1]
    weights, biases = [], []
    for output in outputs:
        targets = np.array([row.flag(output) for row in rows])
        known = np.flatnonzero(~np.isnan(targets))
        targets, source = targets[known], sources[known]
        # Within each source the rarer answer counts for more, or the style of a source would predict the label.
        rate = (np.bincount(source, targets) / np.maximum(np.bincount(source), 1))[source]
        weight = 1 + targets * (np.sqrt(np.clip((1 - rate) / np.maximum(rate, 1e-3), 1, 30)) - 1)
        ngrams, bias = fit_logistic([features[known], np.full((len(known), 1), 10.0)], targets, weight=weight)
        weights.append(ngrams * _PRIOR_SD)
        biases.append(10 * bias[0])
    return idf, np.array(weights, np.float32).T, np.array(biases, np.float32)


def fit_points(rows: Sequence[Row], idf: Vectors) -> dict[str, np.ndarray]:
    """What `PointNgrams` reads. Each point is learned against the others of its topic, from answers of one part."""
    single = [row for row in rows if row.points and len(clauses(row.text)) == 1]
    features = ngram_features([normalise(row.text) for row in single], idf) * _POINTS_PRIOR_SD
    targets = np.array([answer_targets(row) for row in single])
    weights = np.hstack([np.zeros((len(idf), len(POINTS)), np.float32), _fit_opposites(rows, idf)])
    bias = np.zeros(weights.shape[1], np.float32)
    for point, topic in enumerate(heads.TOPIC_OF_POINT):
        about = np.flatnonzero(targets[:, heads.TOPIC][:, topic])
        made, used = ~np.isnan(targets[about, heads.POINT][:, point]), np.unique(features[about].indices)
        if made.any() and not made.all():
            ngrams, constant = fit_logistic([features[about][:, used], np.full((len(about), 1), 10.0)], made)
            weights[used, point], bias[point] = ngrams * _POINTS_PRIOR_SD, 10 * constant[0]
    places = np.sort(np.argpartition(-abs(weights), _POINT_WEIGHTS, axis=None)[:_POINT_WEIGHTS])
    return {"places": places.astype(np.int32), "weights": weights.flat[places].astype(np.float16), "bias": bias}


def _fit_opposites(rows: Sequence[Row], idf: Vectors) -> Vectors:
    """Each n-gram's weight for the first of each of OPPOSITES against the second. The two count equally."""
    made = [(row.text, point) for row in rows if row.points and len(row.points) <= 2 for point in row.points]
    weights = []
    for pair in OPPOSITES:
        texts = [normalise(text) for text, point in made if point in pair]
        is_first = np.array([point == pair[0] for _, point in made if point in pair])
        # The same words with the opposite meaning, so that only the antonyms count (counterfactual augmentation).
        swapped = [_with_antonyms(text, pair[0].split(".")[0]) for text in texts]
        changed = [row for row, text in enumerate(texts) if text != swapped[row]]
        texts, is_first = texts + [swapped[row] for row in changed], np.append(is_first, ~is_first[changed])
        weight = 0.5 / np.where(is_first, is_first.mean(), 1 - is_first.mean())
        features = ngram_features(texts, idf) * _POINTS_PRIOR_SD
        weights.append(fit_logistic([features], is_first.astype(float), weight=weight)[0] * _POINTS_PRIOR_SD)
    return np.array(weights, np.float32).T


def _with_antonyms(text: str, topic: str) -> str:
    pairs = [pair.split("/") for pair in _ANTONYMS[topic].split(",")]
    other = {word: pair[1 - side] for pair in pairs for side, word in enumerate(pair)}
    return re.sub(rf"(?<![a-z])({'|'.join(other)})(?![a-z])", lambda word: other[word[0]], text)
