"""The atlas as arrays: its spellings by key, and its links as a sparse matrix."""

import re
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Flags, Floats, Ints
from engines.concepts.atlas.files import SHIPPED, Subjects, own_files, read_subjects
from engines.concepts.corpus import Hashes, hashes
from engines.text.language import Language, plain

STEP = 0.5
"""A chain of d links has the strength STEP ** (d − 1)."""
_MAX_STEPS, _MAX_FIRM_STEPS = 12, 2
_ELEMENTARY = 4, 14
_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff_]+(?:'s\b|\+\+|[#*])?")


def name_keys(names: list[str]) -> Hashes:
    """What `Corpus.key` gives in English or Chinese material."""
    stem = cache(Language("en").stem)
    return hashes(["".join(map(stem, _WORD.findall(plain(name)))) for name in names])


def is_acronym(name: str) -> bool:
    return name.isascii() and name.isalpha() and name.removesuffix("s").isupper()


class Atlas:
    def __init__(self, subjects: Subjects) -> None:
        self.entries, self.titles = subjects.entries, list(subjects.titles.values())
        number = {subject: number for number, subject in enumerate(subjects.titles)}
        self.subject: Ints = np.array([number[entry.subject] for entry in self.entries], np.intp)
        self.is_core: Flags = np.array([entry.is_core for entry in self.entries], bool)
        self.is_broad: Flags = np.array([entry.is_broad for entry in self.entries], bool)
        before, after = np.array(list(subjects.links), np.intp).reshape(-1, 2).T
        is_firm, shape = np.array(list(subjects.links.values()), np.float32), (len(self.entries),) * 2
        self._needs = csr_array((np.ones_like(is_firm), (after, before)), shape=shape)
        self._firmly_needs = csr_array((is_firm, (after, before)), shape=shape)
        self.loosely_needs = self._needs - self._firmly_needs

        forms = [form for entry in self.entries for form in (entry.name, *entry.aliases)]
        owners = np.repeat(np.arange(len(self.entries)), [1 + len(entry.aliases) for entry in self.entries])
        keys = name_keys(forms)
        order = np.argsort(keys, kind="stable")
        self.keys: Hashes = keys[order]
        """Of every spelling, sorted. `forms` and `owner` give its text and its entry."""
        self.forms: list[str] = [forms[each] for each in order.tolist()]
        self.owner: Ints = owners[order]
        # A Bloom filter, since nearly no phrase is a term.
        self._bloom = np.zeros(1_000_003, bool)
        self._bloom[keys % len(self._bloom)] = True

    def has(self, keys: Hashes) -> Flags:
        found: Flags = self._bloom[keys % len(self._bloom)]
        found[found] = self.keys.take(self.keys.searchsorted(keys[found]), mode="clip") == keys[found]
        return found

    def spellings(self, key: np.uint64, in_capitals: bool) -> list[int]:
        """Indices into `forms`. An acronym matches only capitals: "map" is not MAP."""
        found = range(self.keys.searchsorted(key), self.keys.searchsorted(key, "right"))
        return [each for each in found if in_capitals or not is_acronym(self.forms[each])]

    @cached_property
    def ancestors(self) -> csr_array:
        """A row for each entry, with the strength of the shortest chain from each of its ancestors."""
        return _chains(self._needs, _MAX_STEPS)

    @cached_property
    def firm_ancestors(self) -> csr_array:
        """The same for short chains that have no loose link."""
        return _chains(self._firmly_needs, _MAX_FIRM_STEPS)

    @cached_property
    def membership(self) -> csr_array:
        """A row for each entry, with a 1 for its subject."""
        cells = np.arange(len(self.subject)), self.subject
        return csr_array((np.ones(len(self.subject), np.float32), cells), shape=(len(self.subject), len(self.titles)))

    @cached_property
    def builds_on(self) -> Floats:
        """[s, t] is the share of subject s's entries that have an ancestor in subject t."""
        counts = (self.membership.T @ (self.ancestors @ self.membership).sign()).toarray()
        shares: Floats = counts / np.maximum(self.membership.sum(axis=0), 1)[:, None]
        return shares

    @cached_property
    def elementary(self) -> Floats:
        """From 0 to 1 for each entry, by how many subjects rest on it, as they do on "integer" or "atom"."""
        subjects = (self.membership.T @ (self.ancestors >= STEP**3)).sign().sum(axis=0)
        elementary: Floats = np.interp(subjects, _ELEMENTARY, (0, 1))
        return elementary

    @cached_property
    def place(self) -> Floats:
        """From 0 to 1, how far down its subject's file each entry stands."""
        places = np.zeros(len(self.subject))
        for subject in range(len(self.titles)):
            own = self.subject == subject
            places[own] = np.linspace(0, 1, own.sum())
        return places

    @cached_property
    def head_words(self) -> frozenset[str]:
        """The last words of the English names that are not proper names: a lexicon of nouns."""
        lasts = {entry.name.rpartition(" ")[2] for entry in self.entries}
        # The stem of "economics" is an adjective.
        return frozenset(Language("en").stem(word) for word in lasts if word.islower() and not word.endswith("ics"))


def _chains(needs: csr_array, most: int) -> csr_array:
    reached = frontier = needs
    for step in range(1, most):
        frontier = (frontier @ needs).sign()
        reached = reached.maximum(frontier * STEP**step)
    return reached


def load_atlas() -> Atlas:
    """The shipped subjects and the institution's own. It is read again only when one of those files changes."""
    return _load(tuple((path, path.stat().st_mtime_ns) for path in own_files()))


def shipped_atlas() -> Atlas:
    return _load(())


@lru_cache(maxsize=2)
def _load(own: tuple[tuple[Path, int], ...]) -> Atlas:
    return Atlas(read_subjects([*sorted(SHIPPED.glob("*.txt")), *(path for path, _ in own)]))
