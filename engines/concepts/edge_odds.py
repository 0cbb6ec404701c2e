"""How far to believe an arrow, given the log-odds f that one concept is needed for another.

    g = _SLOPE · (f_ab − ln(1 + exp(f_ba))) + _INTERCEPT
    log-odds(arrow a → b) = g + _ATLAS · s − u · (_PENALTY + _SHRINKAGE · max(g, 0))

Two close concepts have high f both ways, but a map holds only one of the two arrows. So g sets a → b
against b → a and no arrow. s is the strength of the atlas's chain from a to b, less that of the reverse. u is 0 between
concepts that a person listed. Found ones are many and alike, and some are not concepts, so that good odds often come by
chance: for them u is 1, less any direct evidence from the atlas, a name or a definition.

An arrow without grounds (`grounds.py`) is held just under even odds, where it is asked about, until the teacher's
answers have clearly raised f. One with grounds that is a firm link of the atlas starts above even odds.
"""

import numpy as np

from engines.common.arrays import Floats
from engines.concepts.analysis import Analysis
from engines.concepts.grounds import has_grounds, needs_grounds

_SLOPE, _INTERCEPT = 0.45, -0.17
_ATLAS, _PENALTY = 0.85, 1.1
_SMALL_MAP = 10, 50
"""Among fewer concepts than these, u is less, unless the atlas knows them and has no link."""
_SHRINKAGE = 0.5
"""Basic concepts, such as "value", have high odds of being needed for anything."""
_NAME_OR_DEFINITION = 0.85
_WITHOUT_GROUNDS, _CLEARLY_RAISED, _FIRM = -0.1, 2.0, 0.5


def edge_log_odds(analysis: Analysis, log_odds: Floats, share_of_auto: float = 1.0) -> Floats:
    """The last two terms and the need for grounds are `auto`'s own, and count as far as it does."""
    atlas = np.sqrt(analysis.pair_feature("atlas_step") * analysis.pair_feature("in_atlas"))
    in_words = np.maximum(analysis.pair_feature("in_name"), analysis.pair_feature("in_definition"))
    evidence = np.maximum(_NAME_OR_DEFINITION * in_words, atlas)
    is_known = np.maximum(atlas.max(axis=0), atlas.max(axis=1))
    by_size = np.maximum(
        np.interp(len(analysis.concepts), _SMALL_MAP, (is_known.mean(), 1)), is_known[:, None] * is_known
    )
    unsupported = (analysis.is_found[:, None] | analysis.is_found) * (1 - evidence) * by_size
    odds: Floats = _SLOPE * (log_odds - np.log1p(np.exp(np.minimum(log_odds.T, 60)))) + _INTERCEPT
    odds += share_of_auto * (_ATLAS * (atlas - atlas.T) - unsupported * (_PENALTY + _SHRINKAGE * np.maximum(odds, 0)))
    if (needs := needs_grounds(analysis)).any():
        grounds, learned = has_grounds(analysis), log_odds - analysis.prior_log_odds
        is_held = needs & ~grounds & (learned < _CLEARLY_RAISED)
        odds -= share_of_auto * is_held * np.maximum(odds - _WITHOUT_GROUNDS, 0)
        is_firm = needs & grounds & (analysis.firm_chains == 1)
        odds += share_of_auto * is_firm * np.maximum(_FIRM + _SLOPE * learned - odds, 0)
    return odds
