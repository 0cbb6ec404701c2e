"""Term extraction: finds the concepts among the material's phrases.

score = w · x + Σₖ SCORE_WEIGHTS[k] · yₖ − 2 e²

x holds the phrase's features (`candidates.py`) and w the shipped logistic regression's weights. y says how far its
vector lies towards terms, and what the atlas knows of it. e is the share of its occurrences that have a wrong boundary.
A phrase that the atlas lacks must be a noun phrase (`noun_phrases.py`).
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from engines.common.arrays import Flags, Floats
from engines.concepts.arrays import standardise
from engines.concepts.atlas.files import Entry
from engines.concepts.atlas.graph import Atlas, is_acronym, load_atlas
from engines.concepts.atlas.matching import MAX_TERM_WORDS
from engines.concepts.candidates import Candidates, find_candidates
from engines.concepts.corpus import Corpus, Separator, split_words
from engines.concepts.importance import importance_of
from engines.concepts.lookup import Lookup, look_up
from engines.concepts.mentions import find_mentions, without_qualifier
from engines.concepts.noun_phrases import NounPhrases
from engines.concepts.prior import Prior
from engines.concepts.records import Concept
from engines.messages import _
from engines.progress import Progress, silent
from engines.text.language import is_han, plain

DEFAULT_LIMIT, _MIN_SIZE = 300, 60
SCORE_WEIGHTS = {"termhood": 0.8, "closeness": 0.5, "known": 3.0, "core": 2.0}
_BOUNDARY_PENALTY = 2.0
_SHORTLIST_FACTOR, _EXAMINED_FACTOR = 3, 10
_MAX_ALIASES = 5
_MIN_CONFIDENCE, _MIN_RELEVANCE = 0.5, 0.5
_MIN_DEFINED = 0.25
_TEMPLATE_DOCUMENTS, _TEMPLATE_SHARE, _USES_BEYOND_TEMPLATE = 4, 0.5, 2
_MAX_PIECE_SHARE = 0.7
_ABBREVIATION = re.compile(r"[A-Z]{2,6}s?")
_BETWEEN_WORDS = re.compile(r"[\s‐‑–-]+")
# A single word is another thing without its suffix: "graph algorithm", "static method".
_SUFFIXED = re.compile(r"(.+[ -].+) (?:algorithm|method|technique|procedure|approach)s?|(\w{2,}?)(?:算法|方法|法)")
_LATIN_PLURALS = (("i", "us"), ("a", "um"), ("a", "on"), ("ae", "a"), ("ices", "ex"), ("ices", "ix"))
_IN_BRACKETS = re.compile(r"[(（][A-Za-z]+(?:\s*[)）,，;；]|$)")
_POSSESSIVE = re.compile(r"['’]s$")


def extract_concepts(
    corpus: Corpus,
    limit: int | None,
    prior: Prior,
    progress: Progress = silent,
    atlas: Atlas | None = None,
    weights: Mapping[str, float] = SCORE_WEIGHTS,
) -> list[Concept]:
    """The concepts that we are sure of, most important first. With a limit, the less sure ones follow."""
    progress(_("Finding the concepts"), 0)
    atlas = atlas or load_atlas()
    candidates = find_candidates(corpus, atlas)
    if not candidates.features:
        return []
    scores = np.sum([weight * candidates.features[name] for name, weight in prior.experts["term"].items()], axis=0)
    listed, is_noun_phrase = _shortlist(corpus, candidates, atlas, scores, max(limit or 0, DEFAULT_LIMIT))
    if not listed:
        return []
    forms = {candidate: _forms(corpus, candidates, candidate) for candidate in listed}
    lookup = look_up(corpus, [Concept(forms[candidate][0]) for candidate in listed], atlas, prior, progress)
    features = {
        "termhood": standardise(lookup.termhood),
        "closeness": standardise(lookup.closeness),
        "known": lookup.confidence,
        "core": lookup.core,
    }
    scores[listed] += sum(weight * features[name] for name, weight in weights.items())
    is_known = candidates.in_atlas[listed] & (lookup.confidence >= _MIN_CONFIDENCE)
    # "Learning objective" is a concept in a course on education, and a signpost in any other.
    is_known &= is_noun_phrase | (lookup.relevance >= _MIN_RELEVANCE)
    kept = np.array(listed)[is_known | is_noun_phrase].tolist()
    errors = _boundary_errors(corpus, candidates, _by_score(kept, scores))
    ranked = _by_score(kept, scores - _BOUNDARY_PENALTY * errors)
    is_sure = np.zeros(len(scores), bool)
    is_sure[listed] = _is_sure(corpus, candidates, listed, lookup, is_known) & (errors[listed] < 0.75)

    entry_of = dict(
        zip(np.array(listed)[is_known].tolist(), lookup.senses.argmax(axis=1)[is_known].tolist(), strict=True)
    )
    spelled_out = _abbreviations(corpus, candidates, ranked, forms)
    is_sure[[*spelled_out, *spelled_out.values()]] = True
    concepts = _merged(corpus, spelled_out, ranked, forms, entry_of, atlas)
    # 0.9 √words, after Heaps' law. A short text is denser than that in terms that it defines or the atlas has.
    size = min(DEFAULT_LIMIT, max(_MIN_SIZE, round(0.9 * len(corpus.separator) ** 0.5)))
    sure = [concept for concept, group in concepts.items() if is_sure[group].any()][:size]
    if sure:
        vectors = lookup.vectors[[listed.index(concepts[concept][0]) for concept in sure]]
        own = importance_of(corpus, Lookup(lookup.course, sure, vectors, lookup.prior), find_mentions(corpus, sure))
        sure = [sure[each] for each in np.argsort(-own.score, kind="stable")]
    return sure if limit is None else list(dict.fromkeys([*sure, *concepts]))[:limit]


def _shortlist(
    corpus: Corpus, candidates: Candidates, atlas: Atlas, scores: Floats, wanted: int
) -> tuple[list[int], Flags]:
    """The best noun phrases and the atlas's terms, and which of them are noun phrases.

    It is the same for any usual limit, so that a longer list only adds to a shorter one.
    """
    order = np.argsort(-(scores + SCORE_WEIGHTS["known"] * candidates.in_atlas), kind="stable")
    noun_phrases = NounPhrases(corpus, atlas.head_words)
    listed: dict[int, bool] = {}
    for candidate in order[: _EXAMINED_FACTOR * wanted].tolist():
        own, is_marked = candidates.occurrences(candidate), bool(candidates.is_marked[candidate])
        holds = (is_marked or candidates.piece_share[candidate] < _MAX_PIECE_SHARE) and noun_phrases.holds(
            candidates.first[own], candidates.last[own], is_marked
        )
        if holds or candidates.in_atlas[candidate]:
            listed[candidate] = bool(holds)
        if len(listed) == _SHORTLIST_FACTOR * wanted:
            break
    return list(listed), np.array(list(listed.values()), bool)


def _is_sure(corpus: Corpus, candidates: Candidates, listed: list[int], lookup: Lookup, is_known: Flags) -> Flags:
    """Better silent than wrong: a concept needs two signs, from among the atlas, its name and the text."""
    uses, is_marked = np.exp(candidates.features["uses"][listed]).round(), candidates.is_marked[listed]
    specificity, relevance = lookup.specificity, lookup.relevance
    is_relevant, is_specific, is_termlike = relevance >= _MIN_RELEVANCE, specificity >= 0.5, lookup.termhood >= 0
    is_defined = candidates.features["defined"][listed] > 0
    by_atlas = np.where(is_relevant, is_marked | (is_specific & (uses >= 2)), is_specific & is_marked & (uses >= 2))
    by_atlas |= (relevance >= 0.75) & ((uses >= 3) | (specificity == 1))
    # An everyday word, such as "summary" or "function", is a term only in its own subject.
    by_atlas &= is_specific | (lookup.prominence >= 0.7)
    is_compound = candidates.features["compound"][listed] > 1.5
    # In a longer text, more phrases recur by chance.
    recurring = len(corpus.token) ** 0.25 / 3
    by_text = is_marked & np.where(is_specific, (uses >= 2) | (is_defined & is_termlike), is_defined & (uses >= 3))
    by_text |= is_termlike & is_specific & (uses >= np.where(is_compound, max(2, recurring), max(3, 2.5 * recurring)))
    # Even an everyday word is a term if the course dwells on defining it.
    is_introduced = (candidates.features["defined"][listed] >= _MIN_DEFINED) & (uses >= 3)
    # "Societal relevance", as a heading in lecture after lecture, belongs to the course's template.
    headed = candidates.headed_documents[listed]
    is_template = headed >= max(_TEMPLATE_DOCUMENTS, _TEMPLATE_SHARE * len(corpus.documents))
    is_template &= uses < _USES_BEYOND_TEMPLATE * headed
    sure: Flags = np.where(is_known, by_atlas | is_introduced, (by_text | (is_relevant & (uses >= 3))) & ~is_template)
    return sure


def _merged(
    corpus: Corpus,
    spelled_out: dict[int, int],
    ranked: list[int],
    forms: dict[int, list[str]],
    entry_of: dict[int, int],
    atlas: Atlas,
) -> dict[Concept, list[int]]:
    """Each concept and its candidates: an atlas entry's synonyms, or a phrase and its abbreviation."""
    groups: dict[int | tuple[str, ...], list[int]] = {}
    for candidate in ranked:
        full = spelled_out.get(candidate, candidate)
        groups.setdefault(entry_of.get(full, _words(forms[full][0])), []).append(candidate)
    _merge_variants(groups, forms)
    concepts = {}
    for key, group in groups.items():
        name = _name(
            corpus, [forms[candidate] for candidate in group], atlas.entries[key] if isinstance(key, int) else None
        )
        others = {plain(form): form for candidate in group for form in forms[candidate] if plain(form) != plain(name)}
        concepts[Concept(name, tuple(others.values())[:_MAX_ALIASES])] = group
    return concepts


def _merge_variants(groups: dict[int | tuple[str, ...], list[int]], forms: dict[int, list[str]]) -> None:
    """Joins "variable elimination algorithm" to "variable elimination", "loci" to "locus", and "Fourier
    transformation" to "Fourier transform". What the atlas has as an entry of its own stays apart.
    """
    owner = {_words(forms[candidate][0]): key for key, group in groups.items() for candidate in group}
    for key, group in list(groups.items()):
        name = plain(forms[group[0]][0])
        suffixed = _SUFFIXED.fullmatch(name)
        bases = [suffixed[1] or suffixed[2]] if suffixed else _latin_singulars(name)
        if " " in name:
            bases.append(name.removesuffix("ation"))
        owners = (owner.get(_words(base)) for base in bases)
        into = next((each for each in owners if each is not None and each != key and each in groups), None)
        if isinstance(key, tuple) and into is not None:
            groups[into] += groups.pop(key)


def _latin_singulars(name: str) -> list[str]:
    """What "loci", "equilibria" or "vortices" could be the plural of. "Cola" is too short to tell."""
    return [
        stem + singular
        for plural, singular in _LATIN_PLURALS
        if (stem := name.removesuffix(plural)) != name and len(stem) >= (3 if plural in ("i", "ices") else 4)
    ]


def _name(corpus: Corpus, synonyms: list[list[str]], entry: Entry | None) -> str:
    """The best synonym that is in the course's script and no acronym. The atlas gives its case and number."""
    tidy = {_words(spelling): spelling for spelling in ((*entry.aliases, entry.name) if entry else ())}
    names = [next(filter(None, (tidy.get(_words(form)) for form in forms)), forms[0]) for forms in synonyms]
    is_chinese, usual = corpus.language.code == "zh", entry and entry.name
    return min(names, key=lambda name: (is_chinese and name.isascii(), is_acronym(name) and name != usual))


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") for word in _BETWEEN_WORDS.split(plain(name)))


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


def _by_score(listed: list[int], scores: Floats) -> list[int]:
    return sorted(listed, key=lambda candidate: -scores[candidate])


def _forms(corpus: Corpus, candidates: Candidates, candidate: int) -> list[str]:
    """A phrase's spellings, the preferred one first."""
    own = candidates.occurrences(candidate)
    sample = slice(own.start, own.stop, 1 + (own.stop - own.start) // 50)
    cases: dict[str, Counter[str]] = {}
    uses: Counter[str] = Counter()
    firsts, lasts = candidates.first[sample], candidates.last[sample]
    # Capitals at the start of a sentence or in a heading say little.
    is_telling = (corpus.separator[firsts] < Separator.SENTENCE.value) & (corpus.prominence[firsts] == 0)
    written = Counter(zip(map(corpus.text, firsts.tolist(), lasts.tolist()), is_telling.tolist(), strict=True))
    for (text, is_mid_sentence), times in written.items():
        form = unicodedata.normalize("NFKC", " ".join(text.split()))
        # "Alzheimer's" is a name as it stands, and "the cell wall's" is not.
        form = _POSSESSIVE.sub("", form) if form.islower() else form
        uses[plain(form)] += times
        cases.setdefault(plain(form), Counter())[form] += times * (100 if is_mid_sentence or form.islower() else 1)
    by_use = sorted(uses, key=lambda form: -uses[form])
    # The singular, if it is not rare. But "economic" is not that of "economics".
    adjective = next((form[:-1] for form in by_use if form.endswith("ics") and uses[form] >= uses[form[:-1]] / 5), "")
    name = min(
        (form for form in by_use if uses[form] >= uses[by_use[0]] / 5 and form != adjective),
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
    better = np.zeros((MAX_TERM_WORDS, len(corpus.separator) + 1), bool)
    is_filler = candidates.is_filler
    is_defined_or_heading = (candidates.features["defined"] > 0) | (candidates.features["in_titles"] > 0)
    errors = np.zeros(len(candidates.bounds) - 1)
    for candidate in ranked:
        own = candidates.occurrences(candidate)
        first, last = candidates.first[own], candidates.last[own]
        is_piece = tied_to_previous[first] | tied_to_previous[last + 1]
        shorter = last - first - 1
        is_padded = (is_filler[first] & better[shorter, first + 1]) | (is_filler[last] & better[shorter, first])
        if candidates.in_atlas[candidate]:
            is_padded[:] = False
        elif len(first) == 1 and not is_defined_or_heading[candidate]:
            # Said once, "enzymes work" is a remark about enzymes.
            is_padded |= any(better[size, first[0] : last[0] - size + 1].any() for size in range(shorter[0] + 1))
        errors[candidate] = (is_piece | (is_padded & (shorter >= 0))).mean()
        if errors[candidate] < 0.75:
            better[last - first, first] = True
            for step in range(1, MAX_TERM_WORDS):
                tied_to_previous[first[first + step <= last] + step] = True
    return errors**2


def _abbreviations(
    corpus: Corpus, candidates: Candidates, ranked: list[int], forms: dict[int, list[str]]
) -> dict[int, int]:
    """What each abbreviation stands for, where the text says "gross domestic product (GDP)" or ", or GDP"."""
    ending_at: dict[int, list[int]] = {}
    bracketed = {}
    for candidate in ranked:
        own = candidates.occurrences(candidate)
        first, last = candidates.first[own], candidates.last[own]
        may_be_full = corpus.separator.take(last + 1, mode="wrap") == Separator.PUNCTUATION
        if is_han(forms[candidate][0]):
            # No initials show where a Chinese name starts, and in 生产者价格指数 (PPI) it is not at 价格.
            may_be_full &= (corpus.separator[first] > Separator.SPACE) | candidates.is_filler[first - 1]
        for place in last[may_be_full].tolist():
            ending_at.setdefault(place, []).append(candidate)
        if _ABBREVIATION.fullmatch(forms[candidate][0]):
            bracketed[candidate] = [
                place
                for place in first[corpus.separator[first] == Separator.PUNCTUATION].tolist()
                if _is_in_brackets(corpus, place)
            ] + [place - 1 for place in first.tolist() if corpus.plain[corpus.token[place - 1]] == "or"]
    spelled_out = {}
    for short, places in bracketed.items():
        fulls = (full for place in places for full in ending_at.get(place - 1, ()) if full not in bracketed)
        if (full := next((each for each in fulls if _stands_for(forms[short][0], forms[each][0])), None)) is not None:
            spelled_out[short] = full
    return spelled_out


def _is_in_brackets(corpus: Corpus, place: int) -> bool:
    """Alone, or before a comma. In "price index (GDP deflator)", the brackets hold an example."""
    goes_on = place + 1 < len(corpus.token) and corpus.separator[place + 1] < Separator.SENTENCE
    return bool(_IN_BRACKETS.search(corpus.text(place - 1, place + int(goes_on))))


def _stands_for(abbreviation: str, phrase: str) -> bool:
    if is_han(phrase):
        return len(phrase) >= len(abbreviation)
    letters, words = abbreviation.removesuffix("s").casefold(), split_words(plain(phrase))
    return len(words) > 1 and letters in ("".join(word[0] for word in words if len(word) > least) for least in (0, 3))
