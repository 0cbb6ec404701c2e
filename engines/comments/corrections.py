"""Learning from the teacher's labels, as a cautious change to the classifier's logits.

For each label, a logistic regression with Gaussian priors (ridge) takes the shipped logit z as its offset. With the
centred sentence vector v, the n-gram vector x, and m labelled texts that the classifier got wrong:

    corrected logit = z + s · (a + b·z + w · v + u · x),    s = (m + 0.5) / (m + 8)

That changes little after a few labels. So what is still wrong on a labelled text j, δⱼ, also passes to the texts that
say much the same, by kernel smoothing (Nadaraya–Watson) with a weight k that rises with their cosine:

    corrected logit += Σⱼ kⱼ δⱼ / max(1, Σⱼ kⱼ)

The shrinkage s and the pseudo-labels in `_training_set` are our own.
"""

import numpy as np
from scipy import special

from engines.comments.classifier import Classifier
from engines.comments.corpus import Corpus, Rows
from engines.comments.ngrams import ngram_features, ngram_scores
from engines.comments.scoring import ScoredCorpus
from engines.common.arrays import Floats
from engines.common.logistic import fit_logistic
from engines.text.adapter import Vectors

# The standard deviations of the priors on the coefficients, in log-odds.
_INTERCEPT_SD = 0.3
_SLOPE_SD = 0.05
_VECTOR_SD = 0.7
_NGRAM_SD = 1.5
# The model flags a comment at somewhat under even odds, where F1 is best. Labels must not undo that.
_POSITIVE_WEIGHT = 1.8
_PSEUDO_LABELS_PER_MISTAKE = 20
# Until labels have shown the model to be wrong several times, what they change is mostly noise.
_SHRINKAGE_MISTAKES = 8
_MAX_PSEUDO_LABELS = 1000
_MAX_LABELS = 20_000
# The cosines at which a label starts to count for another text, and counts in full.
_SIMILAR, _SAME = 0.6, 0.8
# How far past the threshold a corrected text is put, and how far one label can move another text, in log-odds.
_MARGIN = 2.0
_MAX_PULL = 5.0
# With more labels than this, the regression has enough to go on.
_MAX_NEIGHBOURS = 1000
_CHUNK_ROWS = 10_000


def corrected_logits(classifier: Classifier, scored: ScoredCorpus, corpus: Corpus, labels: Vectors) -> Vectors:
    """Each row's logits, after learning from `labels`, which has 1, 0 or NaN for the first few of OUTPUTS."""
    logits = scored.logits.copy()
    known = ~np.isnan(labels) & ~corpus.blank[:, None]
    train_rows = {column: np.flatnonzero(rows) for column, rows in enumerate(known.T) if rows.any()}
    if not train_rows:
        return logits
    centre = scored.vectors.mean(axis=0)
    ngram_weights = []
    for column, rows in train_rows.items():
        offset = scored.logits[:, column]
        texts, targets, weight = _training_set(corpus, offset, rows, labels[rows, column])
        ngrams = ngram_features([corpus.texts[text] for text in corpus.text_of[texts]], classifier.idf)
        used = np.unique(ngrams.indices)
        calibration = np.column_stack([np.full(len(offset), _INTERCEPT_SD), offset * _SLOPE_SD])
        blocks = [calibration[texts], (scored.vectors[texts] - centre) * _VECTOR_SD, ngrams[:, used] * _NGRAM_SD]
        mistakes = len(np.unique(corpus.text_of[rows][labels[rows, column] != (offset[rows] > 0)]))
        shrinkage = (mistakes + 0.5) / (mistakes + _SHRINKAGE_MISTAKES)
        on_calibration, on_vector, on_ngrams = (
            shrinkage * each for each in fit_logistic(blocks, targets, offset[texts], weight)
        )
        direction = (on_vector * _VECTOR_SD).astype(np.float32)
        logits[:, column] += calibration @ on_calibration + scored.vectors @ direction - centre @ direction
        ngram_weights.append(np.bincount(used, on_ngrams * _NGRAM_SD, len(classifier.idf)))
    logits[:, list(train_rows)] += ngram_scores(corpus.texts, classifier.idf, np.array(ngram_weights, np.float32).T)[
        corpus.text_of
    ]
    for column, rows in train_rows.items():
        rows = rows[np.unique(corpus.representative[rows], return_index=True)[1]]
        if len(rows) <= _MAX_NEIGHBOURS:
            logits[:, column] += _pull_of_neighbours(scored.vectors, logits[:, column], rows, labels[rows, column])
    return logits


def _pull_of_neighbours(vectors: Vectors, logits: Vectors, rows: Rows, labels: Vectors) -> Vectors:
    is_wrong = (logits[rows] > 0) != labels
    errors = is_wrong * (_MARGIN * (2 * labels - 1) - logits[rows])
    pull = np.zeros_like(logits)
    for start in range(0, len(logits) if is_wrong.any() else 0, _CHUNK_ROWS):
        some = slice(start, start + _CHUNK_ROWS)
        weights = ((vectors[some] @ vectors[rows].T - _SIMILAR) / (_SAME - _SIMILAR)).clip(0, 1)
        limit = _MAX_PULL * (weights @ is_wrong)
        pull[some] = (weights @ errors / np.maximum(weights.sum(axis=1), 1)).clip(-limit, limit)
    return pull


def _training_set(corpus: Corpus, offset: Vectors, rows: Rows, labels: Vectors) -> tuple[Rows, Floats, Floats]:
    """Rows to fit, with a target and a weight for each."""
    # Forty copies of one comment count as one label.
    texts, text_of, copies = np.unique(corpus.representative[rows], return_inverse=True, return_counts=True)
    targets = np.bincount(text_of, labels) / copies
    kept = _systematic_sample(np.arange(len(texts)), offset[texts], _MAX_LABELS)
    texts, targets = texts[kept], targets[kept]

    # A teacher clicks on the mistakes and leaves the rest. Taken as a sample, those clicks would say that the model
    # is always wrong. So where most labels disagree with it, unlabelled comments join in, with its own
    # probabilities as their targets (pseudo-labels).
    disagreements = np.abs(targets - (offset[texts] > 0)).sum()
    pseudo_weight = _PSEUDO_LABELS_PER_MISTAKE * (2 * disagreements - len(texts))
    weight = 1 + (_POSITIVE_WEIGHT - 1) * targets
    others = np.setdiff1d(corpus.representative[: corpus.size], texts)
    if pseudo_weight > 0 and len(others):
        for side in (others[offset[others] > 0], others[offset[others] <= 0]):
            sample = _systematic_sample(side, offset[side], _MAX_PSEUDO_LABELS)
            texts = np.concatenate([texts, sample])
            targets = np.concatenate([targets, special.expit(offset[sample])])
            weight = np.concatenate([weight, np.full(len(sample), min(pseudo_weight, len(side)) / max(len(sample), 1))])
    return texts, targets, weight


def _systematic_sample(items: Rows, scores: Vectors, limit: int) -> Rows:
    """At most this many, evenly over the range of their scores."""
    return items[np.argsort(scores, kind="stable")[:: max(-(-len(items) // limit), 1)]]
