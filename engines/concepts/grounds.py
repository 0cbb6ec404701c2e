"""Which arrows between a large map's found concepts have grounds enough to be drawn. The rest become questions.

Good odds are not enough there: a passing mention or a stray heading has them too, if it shares a word with a concept
or stands somewhere below it in the atlas. So both ends must be lessons of the course, and the arrow one of these:

- a firm link of the atlas, between core concepts, or where the text too uses the one to teach the other;
- two firm links between core concepts that a sentence names together;
- from a concept to a kind of it, by its name, if the atlas joins the two or both are core.
"""

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Flags
from engines.concepts.analysis import Analysis
from engines.concepts.atlas.graph import STEP
from engines.text.language import is_han, plain

LARGE_MAP = 50
"""A map of up to this many concepts has too little text for counts to tell, and is read whole anyway."""


def needs_grounds(analysis: Analysis) -> Flags:
    """For each pair. Those that a person listed need none."""
    needs: Flags = (analysis.is_found[:, None] | analysis.is_found) & (len(analysis.concepts) > LARGE_MAP)
    return needs


def has_grounds(analysis: Analysis) -> Flags:
    """For each pair, with a row for the prerequisite and a column for the concept."""
    size, passages, is_listed = len(analysis.concepts), analysis.passages, ~analysis.is_found
    is_core = analysis.is_core | is_listed
    naming = csr_array(
        (np.ones(len(passages.by_concept)), passages.by_concept, passages.concept_bounds),
        shape=(size, len(passages.document)),
    )
    together = (naming @ naming.T).toarray() > 0
    both_core, one_link = is_core[:, None] & is_core, analysis.firm_chains == 1
    is_built_on = together | ((is_core[:, None] | is_core) & _is_used_for(analysis))
    grounds: Flags = (one_link & (both_core | is_built_on)) | ((analysis.firm_chains == STEP) & both_core & together)

    is_chained = analysis.pair_feature("in_atlas") >= 0.5
    # The atlas has "equilibrium" and "Nash equilibrium", and would link them if the one were a kind of the other.
    is_known = (is_chained | is_chained.T).sum(axis=1) > 0
    is_new_kind = both_core & ~(is_known[:, None] & is_known)
    may_be_kind = (analysis.pair_feature("in_name") > 0) & (is_chained | is_new_kind)
    for before, after in np.argwhere(may_be_kind & ~is_chained.T).tolist():
        grounds[before, after] |= is_kind_of(analysis.concepts[after], analysis.concepts[before])
    is_lesson = analysis.is_lesson | is_listed
    return grounds & is_lesson[:, None] & is_lesson


def _is_used_for(analysis: Analysis) -> Flags:
    """Whether the document that teaches the column's concept names the row's. A listed one may have no document."""
    passages = analysis.passages
    names = np.zeros((len(analysis.concepts), len(analysis.documents) + 1), bool)
    names[tuple(analysis.document_counts.T[:2])] = names[:, -1] = True
    is_used: Flags = names[:, np.append(passages.document, -1)[passages.taught]]
    return is_used


def is_kind_of(longer: str, shorter: str) -> bool:
    """By its name: "binary tree" is a kind of "tree", and "tree height" and "pair of trees" are not."""
    if is_han(shorter):
        return longer.endswith(shorter)
    words, head = ([word.removesuffix("s") for word in plain(name).split()] for name in (longer, shorter))
    modifiers = words[: -len(head)]
    return words[-len(head) :] == head and not any(word == "of" or word.endswith("'") for word in modifiers)
