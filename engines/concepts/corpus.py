"""The tokenised material: arrays with an entry for each word, in teaching order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import count

import numpy as np
import regex
from numpy.typing import NDArray

from engines.common.arrays import Flags, Ints
from engines.concepts import markup
from engines.concepts.records import MAX_CHARACTERS, MAX_DOCUMENTS, Document
from engines.errors import UserError
from engines.messages import _
from engines.progress import Progress, silent
from engines.text.language import Language, plain
from engines.text.words import spans

Hashes = NDArray[np.uint64]

ARTICLES = ("a", "an", "the")
_BASE = np.uint64(0x9E3779B97F4A7C15)
_HEADING_WORDS = 10
_ELISION = regex.compile(r"(?i)\b(?:[ldjnsc]|qu|un|dell|all|nell|dall|sull)['’](?=[aeiouyhàâéèêëîïôœ]\p{L})")
_STARRED = regex.compile(r"\b\p{L}\*(?=\*\*|[^\w*]|$)")


class Separator(IntEnum):
    """What stands before a word."""

    HYPHEN = 0
    SPACE = 1
    PUNCTUATION = 2
    SENTENCE = 3
    LINE = 4


def _separator(between: str) -> Separator:
    between = between.replace("**", "")
    if regex.search(r"[.!?。！？।؟]\W{0,4}\s|[。！？]", between):
        return Separator.SENTENCE
    if regex.search(r"[\n\r•▪●■]", between):
        return Separator.LINE
    if regex.fullmatch(r"[-‐‑–/·]", between):
        return Separator.HYPHEN
    return Separator.SPACE if regex.fullmatch(r"['’]?\s*", between) else Separator.PUNCTUATION


def word_spans(text: str) -> list[tuple[int, int]]:
    """The tokeniser's words, except that A* is not A, and that l'atome holds atome."""
    found = spans(text)
    if "*" in text:
        stars = {match.end() - 1 for match in _STARRED.finditer(text)}
        found = [(start, end + (end in stars)) for start, end in found]
    if elisions := {match.start(): match.end() for match in _ELISION.finditer(text)}:
        found = [
            part
            for start, end in found
            for part in (
                ((start, elisions[start] - 1), (elisions[start], end)) if start in elisions else ((start, end),)
            )
        ]
    return found


def split_words(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]


def hashes(stems: Sequence[str]) -> Hashes:
    """A polynomial hash h of each, modulo 2⁶⁴. So h(prefix + stem) = h(prefix) · BASE ** len(stem) + h(stem)."""
    lengths = np.array([len(stem) for stem in stems], np.intp)
    letters = np.frombuffer("".join(stems).encode("utf-32-le", "surrogatepass"), np.uint32)
    ends = np.cumsum(lengths)
    sums = np.zeros(len(letters) + 1, np.uint64)
    sums[1:] = np.cumsum(letters * _powers(np.repeat(ends, lengths) - np.arange(len(letters)) - 1))
    values: Hashes = sums[ends] - sums[ends - lengths]
    return values


def _powers(exponents: Ints) -> Hashes:
    powers: Hashes = np.power(_BASE, exponents.astype(np.uint64))
    return powers


class Corpus:
    """A phrase's key is the hash of its stems written together, so "data sets", "data-set" and "dataset" share one.

    That also makes Chinese phrases match however they were segmented.
    """

    def __init__(self, documents: Sequence[Document], progress: Progress = silent, listed: Iterable[str] = ()) -> None:
        """Code and the like are left out, but for the `listed` names."""
        kept = {part for name in map(str.casefold, listed) for part in (name, *name.split())}
        if len(documents) > MAX_DOCUMENTS or sum(len(document.text) for document in documents) > MAX_CHARACTERS:
            raise UserError(
                _(
                    "The material is over the limit of {documents} documents or {characters} characters. "
                    "Map a part of it at a time.",
                    documents=MAX_DOCUMENTS,
                    characters=MAX_CHARACTERS,
                )
            )
        self.documents = sorted(documents, key=lambda each: (each.course, each.position, each.id, each.text))
        vocabulary: dict[str, int] = defaultdict(count().__next__)
        # A document's first word follows the end of a sentence.
        between: dict[str, int] = defaultdict(count(1).__next__, {". ": 0})
        rows = [np.zeros((0, 4), np.int32)]
        for number, document in enumerate(self.documents):
            progress(_("Reading the material"), number / len(documents))
            rows.append(_rows(markup.prose(document.text, kept), vocabulary, between))
        self.start, self.end, self.token, separator = np.concatenate(rows).T.copy()
        self.document_length = np.array([len(each) for each in rows[1:]], np.intp)
        self.course = np.unique([each.course for each in self.documents], return_inverse=True)[1]
        self.position = np.array([each.position for each in self.documents], float)
        self.document_start = np.cumsum(self.document_length) - self.document_length
        self.document = np.repeat(np.arange(len(documents), dtype=np.int32), self.document_length)
        self.separator = np.array([_separator(each) for each in between], np.int8)[separator]
        self.sentence = np.cumsum(self.separator >= Separator.SENTENCE, dtype=np.int32) - 1
        self.sentence_start = np.flatnonzero(self.separator >= Separator.SENTENCE)

        self.vocabulary = list(vocabulary)
        """The distinct words as they were written. `token` gives each word's index in this and the arrays below."""
        self.plain = [plain(word) for word in vocabulary]
        counts: Counter[str] = Counter()
        for word, uses in zip(self.plain, np.bincount(self.token).tolist(), strict=True):
            counts[word] += uses
        self.language = Language.of(counts)
        stem = {word: self.language.stem(word) for word in counts}
        self.stems = [stem[word] for word in self.plain]
        self.hash, self._shift = hashes(self.stems), _powers(np.array(list(map(len, self.stems))))
        self.is_function_word = np.array([self.language.is_function_word(word) for word in self.plain], bool)

    def key(self, words: Sequence[str]) -> int:
        return int(hashes(["".join(self.language.stem(plain(word)) for word in words)])[0])

    def phrases(self, longest: int, across: Separator = Separator.SPACE) -> Iterator[tuple[int, Ints, Hashes]]:
        """For each number of words, where every unbroken phrase of that length starts, and its key."""
        starts, keys = np.arange(len(self.token)), self.hash[self.token]
        goes_on = np.append(self.separator <= across, False)
        for size in range(1, longest + 1):
            yield size, starts, keys
            longer = goes_on[starts + size]
            starts = starts[longer]
            following = self.token[starts + size]
            keys = keys[longer] * self._shift[following] + self.hash[following]

    def text(self, first: int, last: int) -> str:
        """From one word to another of the same document, as written but for the marks."""
        return markup.without_marks(self.documents[int(self.document[first])].text[self.start[first] : self.end[last]])

    @cached_property
    def is_filler(self) -> Flags:
        return np.array([self.language.is_filler(word) for word in self.plain], bool)

    @cached_property
    def is_article(self) -> Flags:
        return np.array([word in ARTICLES for word in self.plain], bool)

    @cached_property
    def prominence(self) -> NDArray[np.int8]:
        """For each word: 2 in its document's title, 1 in a heading, else 0. Where none is marked, short lines count."""
        sizes = np.diff(self.sentence_start, append=len(self.separator))
        short = sizes <= _HEADING_WORDS
        ends_line = np.append(self.separator[self.sentence_start[1:]] == Separator.LINE, False)[: len(sizes)]
        opens = np.isin(self.sentence_start, self.document_start)
        is_marked = self._span_numbers(markup.headings) > 0
        # The title alone may have been marked afterwards.
        has_marks = np.bincount(self.document, is_marked & ~opens[self.sentence], len(self.documents)) > 0
        is_heading = is_marked | ((short & ends_line)[self.sentence] & ~has_marks[self.document])
        return np.where((opens & short)[self.sentence], 2, is_heading).astype(np.int8)

    @cached_property
    def emphasis(self) -> Ints:
        """For each word, a number that it shares with the rest of its emphasised phrase, or else 0."""
        return self._span_numbers(markup.emphases)

    @cached_property
    def in_exercise(self) -> Flags:
        return self._span_numbers(markup.exercises) > 0

    def is_emphasised(self, first: Ints, last: Ints) -> Flags:
        """Whether each phrase is emphasised, and is not just a part of what is."""
        number, joined = np.append(self.emphasis, 0), np.append(self.separator <= Separator.SPACE, False)
        goes_on = (joined[first] & (number[first - 1] == number[first])) | (
            joined[last + 1] & (number[last + 1] == number[last])
        )
        is_whole: Flags = (number[first] > 0) & (number[first] == number[last]) & ~goes_on
        return is_whole

    def _span_numbers(self, find: Callable[[str], list[markup.Span]]) -> Ints:
        numbers = np.zeros(len(self.token), np.int32)
        for document, start, length in zip(self.documents, self.document_start, self.document_length, strict=True):
            for first, end in start + self.start[start : start + length].searchsorted(find(document.text)):
                numbers[first:end] = first + 1
        return numbers


def _rows(text: str, vocabulary: dict[str, int], between: dict[str, int]) -> NDArray[np.int32]:
    """Each word's start, end, token and separator. The dictionaries give a new number to each new key."""
    found = word_spans(text)
    rows = np.zeros((len(found), 4), np.int32)
    if found:
        starts, ends = zip(*found, strict=True)
        rows[:, 0], rows[:, 1] = starts, ends
        rows[:, 2] = [vocabulary[text[start:end]] for start, end in found]
        rows[1:, 3] = [between[text[end:start]] for end, start in zip(ends, starts[1:], strict=False)]
    return rows
