"""Learning from the teacher's labels, as a cautious change to the model's scores."""

import numpy as np
from scipy import special

from engines.comments.corpus import Corpus, Rows
from engines.comments.grams import gram_features, gram_scores
from engines.comments.logistic import Floats, fit_logistic
from engines.comments.model import Model, Reading
from engines.text.adapter import Vectors

# How far each kind of change is expected to go, in log-odds, before any label is seen.
_SHIFT = 0.3
_SLOPE = 0.05
_MEANING = 0.7
_WORDING = 1.5
# The model flags a comment at somewhat under even odds, where F1 is best. Labels must not undo that.
_YES_WEIGHT = 1.8
_ANCHORS_PER_MISTAKE = 20
# Until labels have shown the model to be wrong several times, what they change is mostly noise.
_MISTAKES_FOR_HALF = 8
_MOST_ANCHORS = 1000
_MOST_LABELS = 20_000


def corrected(model: Model, reading: Reading, corpus: Corpus, taught: dict[int, Rows]) -> Vectors:
    """The logits of the corpus's texts, after each column has learned from its labelled rows."""
    logits = reading.logits.copy()
    taught = {column: rows for column, rows in taught.items() if len(rows)}
    if not taught:
        return logits
    centre = reading.vectors.mean(axis=0)
    wordings = []
    for column, rows in taught.items():
        prior = reading.logits[:, column]
        texts, targets, weight = _evidence(corpus, prior, column, rows)
        grams = gram_features([corpus.texts[text] for text in texts], model.rarity)
        used = np.unique(grams.indices)
        overall = np.column_stack([np.full(len(prior), _SHIFT), prior * _SLOPE])
        blocks = [overall[texts], (reading.vectors[texts] - centre) * _MEANING, grams[:, used] * _WORDING]
        mistakes = len(np.unique(corpus.text_of[rows][corpus.given[rows, column] != (prior[corpus.text_of[rows]] > 0)]))
        trust = (mistakes + 0.5) / (mistakes + _MISTAKES_FOR_HALF)
        broadly, meaning, wording = (trust * each for each in fit_logistic(blocks, targets, prior[texts], weight))
        direction = (meaning * _MEANING).astype(np.float32)
        logits[:, column] += overall @ broadly + reading.vectors @ direction - centre @ direction
        wordings.append(np.bincount(used, wording * _WORDING, len(model.rarity)))
    logits[:, list(taught)] += gram_scores(corpus.texts, model.rarity, np.array(wordings, np.float32).T)
    return logits


def _evidence(corpus: Corpus, prior: Vectors, column: int, rows: Rows) -> tuple[Rows, Floats, Floats]:
    """Texts to fit, with a target and a weight for each."""
    # Forty copies of one comment are one judgement.
    texts, text_of, copies = np.unique(corpus.text_of[rows], return_inverse=True, return_counts=True)
    targets = np.bincount(text_of, corpus.given[rows, column]) / copies
    kept = _spread(np.arange(len(texts)), prior[texts], _MOST_LABELS)
    texts, targets = texts[kept], targets[kept]

    # A teacher clicks on the mistakes and leaves the rest. Taken as a sample, those clicks would say that the model
    # is always wrong. So as far as most labels are disagreements, unlabelled comments vouch for their own scores.
    disagreements = np.abs(targets - (prior[texts] > 0)).sum()
    unsaid = _ANCHORS_PER_MISTAKE * (2 * disagreements - len(texts))
    weight = 1 + (_YES_WEIGHT - 1) * targets
    others = np.setdiff1d(corpus.text_of[: corpus.size], texts)
    if unsaid > 0 and len(others):
        for side in (others[prior[others] > 0], others[prior[others] <= 0]):
            anchors = _spread(side, prior[side], _MOST_ANCHORS)
            texts = np.concatenate([texts, anchors])
            targets = np.concatenate([targets, special.expit(prior[anchors])])
            weight = np.concatenate([weight, np.full(len(anchors), min(unsaid, len(side)) / max(len(anchors), 1))])
    return texts, targets, weight


def _spread(items: Rows, scores: Vectors, most: int) -> Rows:
    """At most this many, evenly over the range of their scores."""
    return items[np.argsort(scores, kind="stable")[:: max(-(-len(items) // most), 1)]]
