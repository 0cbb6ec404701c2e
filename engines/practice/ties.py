"""Which concepts each problem practises, from the words that they share and from their meaning.

    score = cosine(problem, concept's name + passage) + 0.4 · overlap²

The cosine is between the encoder's vectors. `overlap` is the share of the name's terms that the problem contains, each
weighted by its inverse document frequency.
"""

import logging
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from engines.errors import UserError
from engines.practice.arrays import Floats, best_columns, membership, scale_rows
from engines.practice.encoder_texts import problem_text, truncate
from engines.practice.records import Concept, Problem
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder, unit
from engines.text.words import words

_MAX_CONCEPTS = 3
_STEM_LETTERS = 7
# Chinese goes by characters, because a name is often segmented as part of a longer word.
_PART = re.compile(r"[\u3400-\u9fff]|[^ \u3400-\u9fff]+")
_NAME_WEIGHT = 0.4
# In cosines. A problem keeps the concepts that come this close to its best one.
_MIN_SCORE, _MIN_SCORE_BY_NAME, _CLOSE_TO_BEST = 0.42, 0.2, 0.08


def tie(problems: Sequence[Problem], concepts: Sequence[Concept], progress: Progress = silent) -> list[list[str]]:
    """Each problem's concepts, best first. A problem that suits none gets none, and a tag that names one decides."""
    texts = [problem_text(each) for each in problems]
    scores = _NAME_WEIGHT * _name_overlap(texts, concepts)
    semantic = _semantic_similarity(texts, concepts, progress)
    if semantic is not None:
        scores += semantic
    minimum = _MIN_SCORE_BY_NAME if semantic is None else _MIN_SCORE
    scores[scores < np.maximum(minimum, scores.max(axis=1, keepdims=True) - _CLOSE_TO_BEST)] = -np.inf
    ties = [[concepts[column].name for column in row] for row in best_columns(scores, _MAX_CONCEPTS)]
    by_name = {name.casefold(): each.name for each in concepts for name in (*each.aliases, each.name)}
    tagged = ([by_name[tag] for tag in map(str.casefold, each.tags) if tag in by_name] for each in problems)
    return [list(dict.fromkeys(tags or found)) for tags, found in zip(tagged, ties, strict=True)]


def _name_overlap(texts: Sequence[str], concepts: Sequence[Concept]) -> Floats:
    """From 0 to 1, how fully each problem contains any name of each concept."""
    names = [name for each in concepts for name in (each.name, *each.aliases)]
    table = membership([_terms(text) for text in (*texts, *names)])[1]
    in_texts, in_names = table[: len(texts)], table[len(texts) :]
    idf = np.log((len(texts) + 10) / (in_texts.sum(axis=0) + 1)) / np.log(len(texts) + 10)
    weighted = csr_array(in_names.multiply(idf))
    totals = weighted.sum(axis=1)
    shares = in_texts @ scale_rows(weighted, 1 / np.maximum(totals, 1e-9)).T
    # A name that is in every problem, as "program" is in a programming course, tells little.
    found = csr_array(shares.power(2).multiply(np.minimum(totals, 1) ** 0.5), dtype=np.float32).toarray()
    first_names = np.cumsum([0, *(1 + len(each.aliases) for each in concepts[:-1])])
    best: Floats = np.maximum.reduceat(found, first_names, axis=1)
    return best


def _terms(text: str) -> list[str]:
    """Words and pairs of words, cut short so that most inflections match in any language."""
    parts = _PART.findall(" ".join(words(text)))
    stems = [(part.removesuffix("s") if len(part) > 3 else part)[:_STEM_LETTERS] for part in parts]
    return stems + [f"{first} {second}" for first, second in pairwise(stems)]


def _semantic_similarity(texts: Sequence[str], concepts: Sequence[Concept], progress: Progress) -> Floats | None:
    """The cosine of each problem and concept, or None where no encoder can be had: then names alone decide."""
    try:
        encoder = shared_encoder(progress=progress)
    except UserError as error:
        logging.getLogger(__name__).warning("Problems are tied to concepts by name alone. %s", error)
        return None
    names = encoder.encode([each.name for each in concepts], progress)
    excerpts = encoder.encode([truncate(each.excerpt) for each in concepts], progress)
    return encoder.encode(texts, progress) @ unit(names + excerpts).T
