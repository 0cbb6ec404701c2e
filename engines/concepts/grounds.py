"""Which arrows between a large map's found concepts have grounds enough to be drawn. The rest become questions.

Good odds are not enough there: a passing mention or a stray heading has them too, if it shares a word with a concept
or stands somewhere below it in the atlas.
"""

import numpy as np
from scipy.sparse import csr_array

from engines.concepts.analysis import Analysis
from engines.concepts.arrays import Flags, Floats
from engines.concepts.atlas.graph import STEP
from engines.concepts.passages import NO_PASSAGE
from engines.concepts.records import core_size
from engines.text.language import Language, is_han, plain

LARGE_MAP = 50
"""A map of up to this many concepts has too little text for counts to tell, and is read whole anyway."""
_SURE_OF_SENSES = 0.5
_COVERED = 0.5
"""The share of the core that the atlas links, if it has the course's own subject."""
_PASSAGES_IF_TAUGHT, _PASSAGES_TOGETHER = 3, 2
_WIDESPREAD_SHARE, _WIDESPREAD_DOCUMENTS = 0.6, 5
_MAIN_CONCEPTS, _EVERYDAY_ZIPF = 12, 3.7
_DWELT_ON = 0.25
"""A concept is dwelt on if this many passages name it, for each unit of the square root of all passages."""


def has_grounds(analysis: Analysis) -> Flags:
    """For each pair, with a row for the prerequisite and a column for the concept."""
    size, passages = len(analysis.concepts), analysis.passages
    is_listed = ~analysis.is_found
    if size <= LARGE_MAP or is_listed.all():
        return np.ones((size, size), bool)
    is_core = (analysis.ranks < core_size(size)) | is_listed
    naming = csr_array(
        (np.ones(len(passages.by_concept)), passages.by_concept, passages.concept_bounds),
        shape=(size, len(passages.document)),
    )
    named, is_headed, together = naming.sum(axis=1), naming @ passages.is_heading > 0, (naming @ naming.T).toarray()
    is_defined = analysis.pair_feature("in_definition") > 0
    is_introduced = is_headed | is_defined.any(axis=0)
    is_dwelt_on = named >= max(_PASSAGES_IF_TAUGHT, _DWELT_ON * len(passages.document) ** 0.5)
    recurs = named >= _PASSAGES_IF_TAUGHT
    is_taught = is_listed | is_dwelt_on | (is_core & (is_introduced | recurs)) | (is_introduced & recurs)
    # "Parameter" and "incentive" are used all along, and are themselves no lesson.
    is_compound = np.array([" " in name or (is_han(name) and len(name) > 2) for name in analysis.concepts])
    is_lesson = is_taught & (is_core | is_compound | is_introduced)

    confidence, in_name = analysis.pair_feature("in_atlas"), analysis.pair_feature("in_name") > 0
    is_chained = confidence >= _SURE_OF_SENSES
    # Halfway between the strengths of two lengths of chain, since they are stored rounded.
    one_link, two_links, three_links = (
        is_chained & (analysis.pair_feature("atlas_step") > confidence * STEP ** (links - 0.5)) for links in (1, 2, 3)
    )
    both_core = is_core[:, None] & is_core
    grounds: Flags = one_link | (both_core & (two_links | is_defined))
    grounds |= both_core & three_links & (together >= _PASSAGES_TOGETHER)
    grounds &= _is_used_for(analysis, together) | in_name
    is_known = (is_chained | is_chained.T).sum(axis=1) > 0
    if is_known[is_core].mean() < _COVERED:
        # The links are a neighbouring subject's, which passes through these concepts in an order of its own.
        grounds &= (together > 0) | in_name

    is_genus = (is_core & is_known) | is_compound
    is_term = is_core | (is_introduced & is_dwelt_on)
    for before, after in np.argwhere(in_name & (is_chained | (is_genus[:, None] & is_term))).tolist():
        grounds[before, after] |= is_kind_of(analysis.concepts[after], analysis.concepts[before])
    grounds &= is_lesson[:, None] & is_taught
    # A word from everyday speech, or from nearly every document, is mere vocabulary unless it is a main concept.
    is_word = ~is_compound & ~is_listed
    is_everywhere = is_word & _is_widespread(analysis)
    is_everyday = is_word & np.array([_is_everyday(name) for name in analysis.concepts])
    is_background = (is_everywhere | is_everyday) & (analysis.ranks >= _MAIN_CONCEPTS)
    grounds &= ~is_everywhere[:, None] | one_link | in_name | is_defined
    grounds &= ~(is_background[:, None] | is_background) | is_defined
    grounds |= is_listed[:, None] & is_listed
    return grounds


def _is_everyday(word: str) -> bool:
    """In one of the atlas's two languages."""
    return Language("zh" if is_han(word) else "en").commonness(plain(word)) > _EVERYDAY_ZIPF


def _is_widespread(analysis: Analysis) -> Flags:
    documents = np.bincount(analysis.document_counts[:, 0], minlength=len(analysis.concepts))
    return documents >= max(_WIDESPREAD_SHARE * len(analysis.documents), _WIDESPREAD_DOCUMENTS)


def _is_used_for(analysis: Analysis, together: Floats) -> Flags:
    """The atlas's order is one among several, so this course must be seen to build the one concept on the other.

    The document that teaches the concept names the prerequisite. Or an earlier one does, and a sentence names both.
    """
    passages, size = analysis.passages, len(analysis.concepts)
    names = np.zeros((size, len(analysis.documents)), bool)
    names[tuple(analysis.document_counts.T[:2])] = True
    # A listed concept that the material never names has no document to go by.
    is_unnamed = passages.taught == NO_PASSAGE
    teaching = np.append(passages.document, 0)[passages.taught]
    is_used: Flags = names[:, teaching] | ((names.argmax(axis=1)[:, None] < teaching) & (together > 0))
    is_used |= is_unnamed | is_unnamed[:, None]
    return is_used


def is_kind_of(longer: str, shorter: str) -> bool:
    """By its name: "binary tree" is a kind of "tree", and "tree height" and "pair of trees" are not."""
    if is_han(shorter):
        return longer.endswith(shorter)
    words, head = ([word.removesuffix("s") for word in plain(name).split()] for name in (longer, shorter))
    modifiers = words[: -len(head)]
    return words[-len(head) :] == head and not any(word == "of" or word.endswith("'") for word in modifiers)
