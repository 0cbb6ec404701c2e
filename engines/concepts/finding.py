"""Finds the concepts: phrases that the text treats as terms, and that sound like them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engines.concepts.arrays import Floats, standard
from engines.concepts.candidates import LONGEST, Candidates, find_candidates
from engines.concepts.corpus import Corpus, Gap, written_words
from engines.concepts.mentions import bare
from engines.concepts.names import name_vectors
from engines.concepts.prior import Prior
from engines.concepts.records import Concept
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder
from engines.text.language import is_han, plain

USUAL_MOST = 300
SOUND = 0.8
"""The weight of how a phrase sounds, beside how the text uses it."""
_ILL_CUT = 2.0
_SHORTLIST = 4
_LOOK_AHEAD = 5
_MOST_ALIASES = 5
_ABBREVIATION = re.compile(r"[A-Z]{2,6}s?")
_OPENS_BRACKET = re.compile(r"[(（]\w+$")


def best_concepts(
    corpus: Corpus, limit: int | None, prior: Prior, progress: Progress = silent, sound: float = SOUND
) -> list[Concept]:
    progress("Finding the concepts", 0)
    candidates = find_candidates(corpus)
    if not candidates.features:
        return []
    scores = np.sum([weight * candidates.features[name] for name, weight in prior.experts["term"].items()], axis=0)
    # The same shortlist for any usual limit, so that a longer list only adds to a shorter one.
    listed = np.argsort(-scores, kind="stable")[: _SHORTLIST * max(limit or 0, USUAL_MOST)].tolist()
    forms = {candidate: _forms(corpus, candidates, candidate) for candidate in listed}
    if shared_encoder(progress=progress).fingerprint == prior.encoder:
        sounds = name_vectors([forms[candidate][0] for candidate in listed], progress) @ prior.term_direction
        scores[listed] += sound * standard(sounds)
    ranked = _by_score(listed, scores - _ILL_CUT * _ill_cut(corpus, candidates, _by_score(listed, scores)))

    spelled_out = _abbreviations(corpus, candidates, ranked, forms)
    for short, full in spelled_out.items():
        forms[full] = [forms[full][0], *forms[short], *forms[full][1:]]
    best = list(dict.fromkeys(spelled_out.get(candidate, candidate) for candidate in ranked))
    best = best[: _usual_number(corpus, candidates, best) if limit is None else limit]
    return [Concept(forms[candidate][0], tuple(forms[candidate][1 : 1 + _MOST_ALIASES])) for candidate in best]


def with_names(corpus: Corpus, found: list[Concept], names: Sequence[str]) -> list[Concept]:
    """Each name becomes a concept, and takes over the found one that is a spelling of it."""
    owner = {corpus.key(written_words(bare(name))): name for name in names}
    concepts = {name: Concept(name) for name in names}
    for concept in found:
        forms = (concept.name, *concept.aliases)
        if name := next(filter(None, (owner.get(corpus.key(written_words(form))) for form in forms)), None):
            concepts[name] = Concept(name, (*concepts[name].aliases, *forms))
        else:
            concepts.setdefault(concept.name, concept)
    return list(concepts.values())


def _usual_number(corpus: Corpus, candidates: Candidates, ranked: list[int]) -> int:
    """Vocabulary grows about as the square root of a text's length. The list never stops just short of a definition."""
    recurring = int(candidates.features["repeated"].sum())
    number = max(5, min(recurring, round(0.9 * len(corpus.gap) ** 0.5)))
    defined = np.flatnonzero(candidates.features["defined"][ranked[number : number + _LOOK_AHEAD]])
    return min(USUAL_MOST, number + int(defined.max(initial=-1)) + 1)


def _by_score(listed: list[int], scores: Floats) -> list[int]:
    return sorted(listed, key=lambda candidate: -scores[candidate])


def _forms(corpus: Corpus, candidates: Candidates, candidate: int) -> list[str]:
    """A phrase's spellings, with the one to call it by first."""
    own = candidates.occurrences(candidate)
    sample = slice(own.start, own.stop, 1 + (own.stop - own.start) // 100)
    cases: dict[str, Counter[str]] = {}
    uses: Counter[str] = Counter()
    for first, last in zip(candidates.first[sample].tolist(), candidates.last[sample].tolist(), strict=True):
        form = unicodedata.normalize("NFKC", " ".join(corpus.text(first, last).split()))
        uses[plain(form)] += 1
        # Capitals at the start of a sentence or in a heading say little.
        is_telling = corpus.gap[first] < Gap.SENTENCE and not corpus.prominence[first]
        cases.setdefault(plain(form), Counter())[form] += 100 if is_telling or form.islower() else 1
    by_use = [form for form, _ in uses.most_common()]
    # The singular, if it is not rare.
    name = min(
        (form for form in by_use if uses[form] >= uses[by_use[0]] / 5),
        key=lambda form: sum(map(str.isalnum, form)),
    )
    return [
        cases[form].most_common(1)[0][0] for form in dict.fromkeys([name, *by_use]) if form == name or form[-2:] != "'s"
    ]


def _ill_cut(corpus: Corpus, candidates: Candidates, ranked: list[int]) -> Floats:
    """Near 1 for a piece of a better phrase, such as "kinetic", and for a better phrase with a filler stuck to it."""
    tied_to_previous = np.zeros(len(corpus.gap) + 1, bool)
    better = np.zeros((LONGEST, len(corpus.gap) + 1), bool)
    is_filler = candidates.is_filler
    is_vouched = (candidates.features["defined"] > 0) | (candidates.features["in_titles"] > 0)
    ill = np.zeros(len(candidates.bounds) - 1)
    for candidate in ranked:
        own = candidates.occurrences(candidate)
        first, last = candidates.first[own], candidates.last[own]
        is_piece = tied_to_previous[first] | tied_to_previous[last + 1]
        shorter = last - first - 1
        is_padded = (is_filler[first] & better[shorter, first + 1]) | (is_filler[last] & better[shorter, first])
        if len(first) == 1 and not is_vouched[candidate]:
            # Said once, "enzymes work" is a remark about enzymes.
            is_padded |= any(better[size, first[0] : last[0] - size + 1].any() for size in range(shorter[0] + 1))
        ill[candidate] = (is_piece | (is_padded & (shorter >= 0))).mean()
        if ill[candidate] < 0.75:
            better[last - first, first] = True
            for step in range(1, LONGEST):
                tied_to_previous[first[first + step <= last] + step] = True
    return ill**2


def _abbreviations(
    corpus: Corpus, candidates: Candidates, ranked: list[int], forms: dict[int, list[str]]
) -> dict[int, int]:
    """The phrase that each abbreviation stands for, where the text says "gross domestic product (GDP)"."""
    ending_at: dict[int, list[int]] = {}
    bracketed = {}
    for candidate in ranked:
        own = candidates.occurrences(candidate)
        first, last = candidates.first[own], candidates.last[own]
        for place in last[corpus.gap.take(last + 1, mode="wrap") == Gap.PUNCTUATION].tolist():
            ending_at.setdefault(place, []).append(candidate)
        if _ABBREVIATION.fullmatch(forms[candidate][0]):
            bracketed[candidate] = [
                place
                for place in first[corpus.gap[first] == Gap.PUNCTUATION].tolist()
                if _OPENS_BRACKET.search(corpus.text(place - 1, place))
            ]
    spelled_out = {}
    for short, places in bracketed.items():
        fulls = (full for place in places for full in ending_at.get(place - 1, ()) if full not in bracketed)
        if (full := next((each for each in fulls if _stands_for(forms[short][0], forms[each][0])), None)) is not None:
            spelled_out[short] = full
    return spelled_out


def _stands_for(abbreviation: str, phrase: str) -> bool:
    if is_han(phrase):
        return len(phrase) >= len(abbreviation)
    letters, words = abbreviation.removesuffix("s").casefold(), written_words(plain(phrase))
    return len(words) > 1 and letters in ("".join(word[0] for word in words if len(word) > least) for least in (0, 3))
