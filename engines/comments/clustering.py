"""Themes for what the fixed points do not name, such as a subject that students miss.

Within one topic and side, it is agglomerative clustering with average linkage (UPGMA): clusters A and B merge while

    mean of cos(a, b) over all a in A and b in B ≥ 0.45

A cluster becomes a theme only if it has a subject: a neutral word that most of its parts use, and whose vector is near
its centroid (as in KeyBERT). The theme then holds the parts that use that word, and those very like them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from scipy import special
from scipy.cluster import hierarchy

from engines.comments.classifier import Classifier, Scores
from engines.comments.cleaning import normalise
from engines.comments.corpus import Corpus
from engines.comments.decisions import ABUSIVE, NAME
from engines.comments.heads import Questions
from engines.comments.parts import Parts
from engines.comments.records import OUTPUTS
from engines.comments.remarks import PartRemark, centroid, grouped, vectors_of
from engines.comments.theme_keys import side_of, subject_theme, topic_of
from engines.text import cache
from engines.text.words import spans

_MAX_CLUSTERED = 600
_MAX_CLUSTERS = 8
_MIN_SIZE = 3
_MERGE_COSINE = 0.45
_SUBJECT_COSINE = 0.5
# To a theme's centroid, for a part that uses its word, and for one that does not.
_WITH_WORD_COSINE = 0.3
_WITHOUT_WORD_COSINE = 0.75
_ABOUT_PEOPLE = ("teaching", "manner", "expertise", "support")
"""What the remarks on these have in common is a name or a verdict, so they get no subjects."""
_OPEN_THEMES = ("", "content.missing.criticism")
_JUDGING = [OUTPUTS.index(output) for output in ("negative", "abusive", "name", "praise")]
_TITLED_NAME = regex.compile(
    r"\b(?:dr|dra|prof|professor|profesora?|mr|mrs|ms|miss|herr|frau|madame|monsieur|thầy|cô)\b\.? *(\w+)"
    r"|(\p{Han}{1,3})(?:老师|老師|教授|同学|同學)"
)


@dataclass(frozen=True)
class PartTexts:
    """The parts' words, beside their vectors."""

    classifier: Classifier
    corpus: Corpus
    parts: Parts

    def text(self, part: int) -> str:
        start, end = self.parts.spans[part]
        return self.corpus.comments[self.parts.comments[part]].text[start:end]

    def score(self, phrases: Sequence[str]) -> Scores:
        """They are not cached, since erasing an answer would not find them."""
        with cache.read_only():
            return self.classifier.score([normalise(each) for each in phrases], Questions.none(len(phrases)))


def phrase_pattern(phrase: str) -> "regex.Pattern[str]":
    """Finds it, or its plural, in normalised text. In a script with spaces, it must be whole words."""
    letter = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"
    return regex.compile(rf"(?<!{letter}){regex.escape(normalise(phrase))}(?:e?s)?(?!{letter})")


def find_subjects(texts: PartTexts, remarks: Sequence[PartRemark]) -> dict[str, str]:
    """The word of each theme that clustering finds, by the theme's key."""
    open_remarks = (each for each in remarks if each.theme in _OPEN_THEMES and each.topic not in _ABOUT_PEOPLE)
    candidates = [
        (subject_theme(topic, word, side), word, centroid(texts.parts, cluster), number)
        for (topic, side), pool in grouped(open_remarks, lambda each: (each.topic, each.side)).items()
        if side
        for number, cluster in enumerate(_clusters(texts, pool))
        for word in _shared_words(texts, cluster)
    ]
    if not candidates:
        return {}
    scores = texts.score([word for _, word, _, _ in candidates])
    neutral = special.expit(scores.logits[:, _JUDGING]).max(axis=1) < 0.5
    cosines = np.einsum("ij,ij->i", scores.vectors, np.array([centre for _, _, centre, _ in candidates]))
    best: dict[tuple[str, str, int], tuple[str, str]] = {}
    for place in np.argsort(-cosines, kind="stable"):
        key, word, _, number = candidates[place]
        if neutral[place] and cosines[place] >= _SUBJECT_COSINE:
            best.setdefault((topic_of(key), side_of(key), number), (key, word))
    return dict(best[each] for each in sorted(best))


def gather_subjects(texts: PartTexts, remarks: Sequence[PartRemark], subjects: Mapping[str, str]) -> None:
    """Put the remarks that have no particular theme yet into these."""
    pools = grouped((each for each in remarks if each.theme in _OPEN_THEMES), lambda each: (each.topic, each.side))
    said: dict[int, str] = {}
    for key, word in subjects.items():
        pool = [each for each in pools.get((topic_of(key), side_of(key)), ()) if each.theme in _OPEN_THEMES]
        said |= {each.part: normalise(texts.text(each.part)) for each in pool if each.part not in said}
        pattern = phrase_pattern(word)
        uses = np.array([bool(pattern.search(said[each.part])) for each in pool], bool)
        if uses.any():
            vectors = vectors_of(texts.parts, pool)
            cosines = vectors @ centroid(texts.parts, [pool[place] for place in np.flatnonzero(uses)])
            for place in np.flatnonzero(cosines >= np.where(uses, _WITH_WORD_COSINE, _WITHOUT_WORD_COSINE)):
                pool[place].theme = key


def _clusters(texts: PartTexts, pool: Sequence[PartRemark]) -> Iterator[list[PartRemark]]:
    """The largest first. The sample does not depend on the order of the comments."""
    if len(pool) < _MIN_SIZE:
        return
    sample = sorted(pool, key=lambda each: texts.text(each.part))[:: -(-len(pool) // _MAX_CLUSTERED)]
    vectors = vectors_of(texts.parts, sample)
    distances = (1 - vectors @ vectors.T)[np.triu_indices(len(sample), 1)].clip(0)
    labels = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - _MERGE_COSINE, "distance")
    for label, _ in Counter(labels.tolist()).most_common(_MAX_CLUSTERS):
        cluster = [sample[place] for place in np.flatnonzero(labels == label)]
        if len({each.row for each in cluster}) >= _MIN_SIZE:
            yield cluster


def _shared_words(texts: PartTexts, cluster: Sequence[PartRemark]) -> list[str]:
    """Those of half its parts, in their commonest spelling. None if any part may name or insult someone."""
    flags = texts.parts.flags[[each.part for each in cluster]][:, [NAME, ABUSIVE]].max(axis=1)
    uses, spellings, barred = Counter[str](), Counter[str](), set()
    for remark, flag in zip(cluster, flags, strict=True):
        text = texts.text(remark.part)[:1000]
        words = [text[start:end] for start, end in spans(text)]
        spellings.update(words)
        uses.update(folded := {normalise(word) for word in words})
        names = "".join(name for pair in _TITLED_NAME.findall(normalise(text)) for name in pair)
        barred |= {word for word in folded if flag >= 0.5 or word in names}
    shared = {word for word, count in uses.items() if count >= max(_MIN_SIZE, len(cluster) / 2)} - barred
    commonest = {normalise(word): word for word in sorted(spellings, key=lambda word: (spellings[word], word))}
    return [commonest[word] for word in sorted(shared) if not word.isdecimal()]
