"""Term extraction: finds the concepts among the material's phrases.

score = w · x + EMBEDDING_WEIGHT · z(v · d) − 2 e²

x holds the phrase's features (`candidates.py`) and w the shipped logistic regression's weights. v is the phrase's
vector, d the direction that separates terms from ordinary phrases, and z standardises over the shortlist. e is the
share of its occurrences that have a wrong boundary.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engines.concepts.arrays import Floats, standardise
from engines.concepts.candidates import MAX_PHRASE_WORDS, Candidates, find_candidates
from engines.concepts.corpus import Corpus, Separator, split_words
from engines.concepts.mentions import without_qualifier
from engines.concepts.name_signals import name_vectors
from engines.concepts.prior import Prior
from engines.concepts.records import Concept
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder
from engines.text.language import is_han, plain

DEFAULT_LIMIT = 300
EMBEDDING_WEIGHT = 0.8
_BOUNDARY_PENALTY = 2.0
_SHORTLIST_FACTOR = 4
_LOOK_AHEAD = 5
_MAX_ALIASES = 5
_ABBREVIATION = re.compile(r"[A-Z]{2,6}s?")
_OPENS_BRACKET = re.compile(r"[(（]\w+$")


def extract_concepts(
    corpus: Corpus,
    limit: int | None,
    prior: Prior,
    progress: Progress = silent,
    embedding_weight: float = EMBEDDING_WEIGHT,
) -> list[Concept]:
    progress("Finding the concepts", 0)
    candidates = find_candidates(corpus)
    if not candidates.features:
        return []
    scores = np.sum([weight * candidates.features[name] for name, weight in prior.experts["term"].items()], axis=0)
    # The same shortlist for any usual limit, so that a longer list only adds to a shorter one.
    listed = np.argsort(-scores, kind="stable")[: _SHORTLIST_FACTOR * max(limit or 0, DEFAULT_LIMIT)].tolist()
    forms = {candidate: _forms(corpus, candidates, candidate) for candidate in listed}
    if shared_encoder(progress=progress).fingerprint == prior.encoder:
        termhood = name_vectors([forms[candidate][0] for candidate in listed], progress) @ prior.term_direction
        scores[listed] += embedding_weight * standardise(termhood)
    ranked = _by_score(
        listed, scores - _BOUNDARY_PENALTY * _boundary_errors(corpus, candidates, _by_score(listed, scores))
    )

    spelled_out = _abbreviations(corpus, candidates, ranked, forms)
    for short, full in spelled_out.items():
        forms[full] = [forms[full][0], *forms[short], *forms[full][1:]]
    best = list(dict.fromkeys(spelled_out.get(candidate, candidate) for candidate in ranked))
    best = best[: _default_count(corpus, candidates, best) if limit is None else limit]
    return [Concept(forms[candidate][0], tuple(forms[candidate][1 : 1 + _MAX_ALIASES])) for candidate in best]


def include_names(corpus: Corpus, found: list[Concept], names: Sequence[str]) -> list[Concept]:
    """Each name becomes a concept, and takes over the found one that is a spelling of it."""
    owner = {corpus.key(split_words(without_qualifier(name))): name for name in names}
    concepts = {name: Concept(name) for name in names}
    for concept in found:
        forms = (concept.name, *concept.aliases)
        if name := next(filter(None, (owner.get(corpus.key(split_words(form))) for form in forms)), None):
            concepts[name] = Concept(name, (*concepts[name].aliases, *forms))
        else:
            concepts.setdefault(concept.name, concept)
    return list(concepts.values())


def _default_count(corpus: Corpus, candidates: Candidates, ranked: list[int]) -> int:
    """0.9 √words, after Heaps' law. If one of the next few candidates is defined in the text, the list reaches it."""
    recurring = int(candidates.features["repeated"].sum())
    number = max(5, min(recurring, round(0.9 * len(corpus.separator) ** 0.5)))
    defined = np.flatnonzero(candidates.features["defined"][ranked[number : number + _LOOK_AHEAD]])
    return min(DEFAULT_LIMIT, number + int(defined.max(initial=-1)) + 1)


def _by_score(listed: list[int], scores: Floats) -> list[int]:
    return sorted(listed, key=lambda candidate: -scores[candidate])


def _forms(corpus: Corpus, candidates: Candidates, candidate: int) -> list[str]:
    """A phrase's spellings, the preferred one first."""
    own = candidates.occurrences(candidate)
    sample = slice(own.start, own.stop, 1 + (own.stop - own.start) // 100)
    cases: dict[str, Counter[str]] = {}
    uses: Counter[str] = Counter()
    for first, last in zip(candidates.first[sample].tolist(), candidates.last[sample].tolist(), strict=True):
        form = unicodedata.normalize("NFKC", " ".join(corpus.text(first, last).split()))
        uses[plain(form)] += 1
        # Capitals at the start of a sentence or in a heading say little.
        is_mid_sentence = corpus.separator[first] < Separator.SENTENCE and not corpus.prominence[first]
        cases.setdefault(plain(form), Counter())[form] += 100 if is_mid_sentence or form.islower() else 1
    by_use = [form for form, _ in uses.most_common()]
    # The singular, if it is not rare.
    name = min(
        (form for form in by_use if uses[form] >= uses[by_use[0]] / 5),
        key=lambda form: sum(map(str.isalnum, form)),
    )
    return [
        cases[form].most_common(1)[0][0] for form in dict.fromkeys([name, *by_use]) if form == name or form[-2:] != "'s"
    ]


def _boundary_errors(corpus: Corpus, candidates: Candidates, ranked: list[int]) -> Floats:
    """e² for each candidate.

    A boundary is wrong if the phrase is a piece of a higher-ranked one ("kinetic" in "kinetic energy"), or is a
    higher-ranked one plus a filler word.
    """
    tied_to_previous = np.zeros(len(corpus.separator) + 1, bool)
    better = np.zeros((MAX_PHRASE_WORDS, len(corpus.separator) + 1), bool)
    is_filler = candidates.is_filler
    is_defined_or_heading = (candidates.features["defined"] > 0) | (candidates.features["in_titles"] > 0)
    errors = np.zeros(len(candidates.bounds) - 1)
    for candidate in ranked:
        own = candidates.occurrences(candidate)
        first, last = candidates.first[own], candidates.last[own]
        is_piece = tied_to_previous[first] | tied_to_previous[last + 1]
        shorter = last - first - 1
        is_padded = (is_filler[first] & better[shorter, first + 1]) | (is_filler[last] & better[shorter, first])
        if len(first) == 1 and not is_defined_or_heading[candidate]:
            # Said once, "enzymes work" is a remark about enzymes.
            is_padded |= any(better[size, first[0] : last[0] - size + 1].any() for size in range(shorter[0] + 1))
        errors[candidate] = (is_piece | (is_padded & (shorter >= 0))).mean()
        if errors[candidate] < 0.75:
            better[last - first, first] = True
            for step in range(1, MAX_PHRASE_WORDS):
                tied_to_previous[first[first + step <= last] + step] = True
    return errors**2


def _abbreviations(
    corpus: Corpus, candidates: Candidates, ranked: list[int], forms: dict[int, list[str]]
) -> dict[int, int]:
    """The phrase that each abbreviation stands for, where the text says "gross domestic product (GDP)"."""
    ending_at: dict[int, list[int]] = {}
    bracketed = {}
    for candidate in ranked:
        own = candidates.occurrences(candidate)
        first, last = candidates.first[own], candidates.last[own]
        for place in last[corpus.separator.take(last + 1, mode="wrap") == Separator.PUNCTUATION].tolist():
            ending_at.setdefault(place, []).append(candidate)
        if _ABBREVIATION.fullmatch(forms[candidate][0]):
            bracketed[candidate] = [
                place
                for place in first[corpus.separator[first] == Separator.PUNCTUATION].tolist()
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
    letters, words = abbreviation.removesuffix("s").casefold(), split_words(plain(phrase))
    return len(words) > 1 and letters in ("".join(word[0] for word in words if len(word) > least) for least in (0, 3))
