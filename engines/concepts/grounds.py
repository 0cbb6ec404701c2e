"""Which arrows between a large map's found concepts have grounds enough to be drawn. The rest become questions.

Good odds are not enough there: a passing mention or a stray heading has them too, if it shares a word with a concept
or stands somewhere below it in the atlas.
"""

import numpy as np

from engines.concepts.analysis import Analysis
from engines.concepts.arrays import Flags
from engines.concepts.atlas.graph import STEP
from engines.concepts.records import core_size
from engines.text.language import is_han, plain

LARGE_MAP = 50
"""A map of up to this many concepts has too little text for counts to tell, and is read whole anyway."""
_SURE_OF_SENSES, _CERTAIN_OF_SENSES = 0.5, 0.9
_PASSAGES_IF_TAUGHT, _SENTENCES_IF_A_TERM = 3, 5


def has_grounds(analysis: Analysis) -> Flags:
    """For each pair, with a row for the prerequisite and a column for the concept."""
    size, passages = len(analysis.concepts), analysis.passages
    is_listed = ~analysis.is_found
    if size <= LARGE_MAP or is_listed.all():
        return np.ones((size, size), bool)
    is_core = (analysis.ranks < core_size(size)) | is_listed
    named = np.diff(passages.concept_bounds)
    in_prose = np.bincount(np.repeat(np.arange(size), named), ~passages.is_heading[passages.by_concept], size)
    is_taught = is_core | (named >= _PASSAGES_IF_TAUGHT)

    confidence, in_name = analysis.pair_feature("in_atlas"), analysis.pair_feature("in_name") > 0
    is_chained = confidence >= _SURE_OF_SENSES
    # Halfway between the strengths of two lengths of chain, since they are stored rounded.
    one_link, two_links = (
        is_chained & (analysis.pair_feature("atlas_step") > confidence * STEP ** (links - 0.5)) for links in (1, 2)
    )
    both_core = is_core[:, None] & is_core
    grounds: Flags = one_link | (two_links & (both_core | in_name))
    grounds |= both_core & (analysis.pair_feature("in_definition") > 0)

    is_known = is_chained.any(axis=0) | is_chained.any(axis=1)
    # "Principle" and "coefficient" head many terms, and are themselves no lesson.
    is_genus = is_core | is_known | np.array([" " in name for name in analysis.concepts])
    is_term = is_core | is_known | (in_prose >= _SENTENCES_IF_A_TERM)
    for before, after in np.argwhere(in_name & is_genus[:, None] & is_term).tolist():
        grounds[before, after] |= is_kind_of(analysis.concepts[after], analysis.concepts[before])
    grounds &= is_taught[:, None] & is_taught
    # Slides name a term seldom, so the atlas's best evidence needs only that both terms recur.
    recurs = is_core | (named > 1)
    grounds |= one_link & (confidence >= _CERTAIN_OF_SENSES) & recurs[:, None] & recurs
    grounds |= is_listed[:, None] & is_listed
    return grounds


def is_kind_of(longer: str, shorter: str) -> bool:
    """By its name: "binary tree" is a kind of "tree", and "tree height" and "pair of trees" are not."""
    if is_han(shorter):
        return longer.endswith(shorter)
    words, head = ([word.removesuffix("s") for word in plain(name).split()] for name in (longer, shorter))
    modifiers = words[: -len(head)]
    return words[-len(head) :] == head and not any(word == "of" or word.endswith("'") for word in modifiers)
