"""Which document teaches each concept, where it is used too early, and the passages that show it."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.common.arrays import Flags, Floats, Ints
from engines.concepts.corpus import Corpus
from engines.concepts.markup import without_marks
from engines.concepts.mentions import Mentions

NO_PASSAGE = -1
_PASSAGE_WORDS, _PASSAGE_CHARACTERS = 60, 1000
_PROMINENCE = np.array([0, 1.5, 3])
_NESTED_WEIGHT = 0.2
_MIN_SHARE_OF_TOP_SCORE = 0.75
_NEGATIONS = ("non", "非")
_LABEL_ABOVE_TITLE = re.compile(r"[^#\n]{1,80}\n+# ")
_CLOSING = re.compile(r"[^\w\s]{0,5}")


@dataclass(frozen=True)
class Passages:
    """The sentences that name a concept, numbered in teaching order."""

    text: NDArray[np.uint8]
    """All the passages in UTF-8, end to end. `bounds` says where each starts."""
    bounds: Ints
    document: Ints
    is_heading: Flags
    by_concept: Ints
    """The passages that name the first concept, then those that name the second, and so on."""
    concept_bounds: Ints
    taught: Ints
    """For each concept, a passage or NO_PASSAGE."""
    used_earlier: Ints

    def excerpt(self, passage: int) -> str:
        return self.text[self.bounds[passage] : self.bounds[passage + 1]].tobytes().decode()

    def of(self, concept: int) -> Ints:
        return self.by_concept[self.concept_bounds[concept] : self.concept_bounds[concept + 1]]


def find_passages(corpus: Corpus, mentions: Mentions, concepts: int) -> Passages:
    sentence = corpus.sentence[mentions.first]
    opening = corpus.sentence_start[sentence]
    # Slides and captions can run on with no full stop.
    firsts, passage = np.unique(mentions.first - (mentions.first - opening) % _PASSAGE_WORDS, return_inverse=True)
    ends = np.append(corpus.sentence_start[1:], len(corpus.separator))[corpus.sentence[firsts]]
    lasts = np.minimum(firsts + _PASSAGE_WORDS, ends) - 1
    np.maximum.at(lasts, passage, mentions.last)
    excerpts = [_excerpt(corpus, first, last) for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)]

    # "Tree" in "binary tree" is no evidence about trees, unless there is no other.
    stands_alone = np.bincount(mentions.concept, ~mentions.nested, concepts) > 0
    counted = ~mentions.nested | ~stands_alone[mentions.concept]
    by_concept = mentions.count_matrix(concepts, passage, len(firsts), counted)
    by_concept.eliminate_zeros()

    document = corpus.document[mentions.first]
    teaching_document, emphasis, uses = _teaching_documents(corpus, mentions, concepts)
    is_prose = corpus.prominence[mentions.first] == 0
    # A sentence that opens with the concept is likely to define it.
    preference = 4 * ~mentions.nested + 2 * is_prose + (mentions.first - opening <= 1)
    taught = _preferred_passages(
        mentions, document == teaching_document[mentions.concept], preference, passage, concepts
    )

    own = teaching_document[mentions.concept]
    is_before = (corpus.course[document] == corpus.course[own]) & (corpus.position[document] < corpus.position[own])
    is_before &= is_prose & ~mentions.nested
    is_before &= ~_overviews(corpus, document[is_before], own[is_before])[document]
    # A word that is in use all along is vocabulary that students bring with them. Without a heading to show where a
    # concept is taught, it needs many more uses there.
    earlier = np.bincount(mentions.concept, is_before, concepts)[mentions.concept]
    there = uses[mentions.concept, own]
    is_headed = emphasis[mentions.concept, own] > emphasis[mentions.concept, document]
    is_clear = np.where(is_headed, there >= earlier, (uses[mentions.concept, document] >= 2) & (there >= 3 * earlier))
    return Passages(
        text=np.frombuffer(b"".join(excerpts), np.uint8),
        bounds=np.cumsum([0, *map(len, excerpts)]),
        document=corpus.document[firsts],
        is_heading=corpus.prominence[firsts] > 0,
        by_concept=by_concept.indices,
        concept_bounds=by_concept.indptr,
        taught=taught,
        used_earlier=_preferred_passages(mentions, is_before & is_clear, np.zeros_like(preference), passage, concepts),
    )


def _excerpt(corpus: Corpus, first: int, last: int) -> bytes:
    closing = _CLOSING.match(corpus.documents[corpus.document[last]].text, corpus.end[last])
    text = " ".join((corpus.text(first, last) + without_marks(closing[0] if closing else "")).split())
    return text[:_PASSAGE_CHARACTERS].encode(errors="replace")


def _teaching_documents(corpus: Corpus, mentions: Mentions, concepts: int) -> tuple[Ints, Floats, Floats]:
    """For each concept, the first document whose score ln(1 + uses) + emphasis is at least 3/4 of the highest.

    Also returns the emphasis (from titles and headings) and the uses, by concept and document.
    """
    document, documents = corpus.document[mentions.first], max(len(corpus.documents), 1)
    is_negated = np.isin(corpus.plain, _NEGATIONS)[corpus.token[mentions.first - 1]] & (mentions.first > 0)
    is_part = mentions.nested | is_negated
    uses = mentions.count_matrix(concepts, document, documents, np.where(is_part, _NESTED_WEIGHT, 1)).toarray()
    level = np.where(_in_title(corpus)[mentions.first], 2, corpus.prominence[mentions.first])
    # "Harmonic oscillations" counts as a heading for oscillation, if no other title has the word.
    is_titled = (level == 2) & ~is_negated
    titles = (mentions.count_matrix(concepts, document, documents, is_titled).toarray() > 0).sum(axis=1)
    level = np.where(is_part, is_titled & (titles[mentions.concept] == 1), level)
    emphasis = np.zeros_like(uses)
    np.maximum.at(emphasis, (mentions.concept, document), _PROMINENCE[level].astype(np.float32))
    scores = np.log1p(uses) + emphasis
    return (scores >= _MIN_SHARE_OF_TOP_SCORE * scores.max(axis=1, keepdims=True)).argmax(axis=1), emphasis, uses


def _in_title(corpus: Corpus) -> Flags:
    """For each word. A title can stand under a line such as "Chapter 12", as the document's first heading."""
    is_labelled = np.array([bool(_LABEL_ABOVE_TITLE.match(each.text)) for each in corpus.documents], bool)
    sentence = corpus.sentence - corpus.sentence[corpus.document_start[corpus.document]]
    in_title: Flags = (corpus.prominence == 2) | (
        is_labelled[corpus.document] & (sentence == 1) & (corpus.prominence == 1)
    )
    return in_title


def _overviews(corpus: Corpus, document: Ints, later: Ints) -> Flags:
    """A syllabus or an introduction names what many later documents teach, without relying on it."""
    documents = len(corpus.documents)
    previewed = np.bincount(np.unique(document.astype(np.int64) * documents + later) // documents, minlength=documents)
    is_overview: Flags = previewed >= np.clip(np.bincount(corpus.course)[corpus.course] / 3, 4, 12)
    return is_overview


def _preferred_passages(mentions: Mentions, allowed: Flags, preference: Ints, passage: Ints, concepts: int) -> Ints:
    """For each concept, the passage of the first allowed mention among those with the highest preference."""
    order = np.flatnonzero(allowed)[np.argsort(-preference[allowed], kind="stable")]
    named, first = np.unique(mentions.concept[order], return_index=True)
    best = np.full(concepts, NO_PASSAGE)
    best[named] = passage[order[first]]
    return best
