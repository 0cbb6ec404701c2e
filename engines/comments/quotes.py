"""Choosing what to quote for a theme: whole parts of answers that surely make its point, and differ from each other."""

from collections.abc import Mapping, Sequence

import numpy as np

from engines.comments.clustering import PartTexts
from engines.comments.decisions import ABUSIVE, NAME, URGENT, Decisions
from engines.comments.records import Quote
from engines.comments.remarks import PartRemark, centroid, vectors_of
from engines.comments.taxonomy import GENERAL

_MAX_QUOTES = 8
_MAX_CANDIDATES = 200
_SAME_QUOTE_COSINE = 0.9
_DOUBTFUL_ABUSE = 0.3
"""A quote is one of several, so a doubt is reason enough to pass it over."""
_GOOD_BYTES = (25, 160)
_OPENING_BONUS = 0.15
"""An answer's first part needs no earlier sentence to make sense."""


def choose_quotes(
    texts: PartTexts, decisions: Decisions, remarks: Sequence[PartRemark], by_row: Mapping[int, Sequence[PartRemark]]
) -> tuple[Quote, ...]:
    """The best first. Those from an answer that is urgent or names a person come last."""
    parts, rows = texts.parts, [remark.row for remark in remarks]
    vectors, chances = vectors_of(parts, remarks), decisions.probabilities[rows]
    fitness = np.array([remark.confidence for remark in remarks]) + vectors @ centroid(parts, remarks)
    fitness += _OPENING_BONUS * (parts.spans[[remark.part for remark in remarks], 0] == 0)
    fitness -= 3 * (chances[:, [URGENT, NAME]].max(axis=1) >= 0.5)
    decent = np.flatnonzero(chances[:, ABUSIVE] < _DOUBTFUL_ABUSE)
    decent = decent[np.unique(texts.corpus.text_of[rows][decent], return_index=True)[1]]
    candidates = decent[np.argsort(-fitness[decent], kind="stable")[:_MAX_CANDIDATES]]
    lengths = np.array([len(texts.text(remarks[place].part).encode(errors="replace")) + 1 for place in candidates])
    awkwardness = np.abs(np.log(lengths / lengths.clip(*_GOOD_BYTES)))

    chosen: list[int] = []
    for place in candidates[np.argsort(0.4 * awkwardness - fitness[candidates], kind="stable")].tolist():
        if len(chosen) < _MAX_QUOTES and (vectors[chosen] @ vectors[place] < _SAME_QUOTE_COSINE).all():
            chosen.append(place)
    return tuple(_quote(texts, remarks[place], by_row[rows[place]]) for place in chosen)


def _quote(texts: PartTexts, remark: PartRemark, of_answer: Sequence[PartRemark]) -> Quote:
    """A short answer that makes no other point is quoted whole, since one sentence may need the next."""
    text = texts.corpus.comments[remark.row].text
    agrees = (
        each.topic in (GENERAL, remark.topic) and each.side in (None, remark.side) and each.theme in ("", remark.theme)
        for each in of_answer
        if each.part != remark.part
    )
    if len(text.encode(errors="replace")) <= _GOOD_BYTES[1] and all(agrees):
        return Quote(remark.row, len(text) - len(text.lstrip()), len(text.rstrip()))
    return Quote(remark.row, *texts.parts.spans[remark.part].tolist())
