"""The teacher's answers as arrays of concept indices."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from engines.common.arrays import Flags, Ints
from engines.concepts.records import ANSWERS_OF_EACH_KIND, PairAnswer
from engines.errors import TooFewLabels


@dataclass(frozen=True)
class AnswerArrays:
    """Entry i says whether concept `before[i]` is needed before concept `after[i]`."""

    before: Ints
    after: Ints
    needed: Flags

    @classmethod
    def of(cls, answers: Iterable[PairAnswer], index: Mapping[str, int]) -> "AnswerArrays":
        """The last answer on each pair of two known concepts, oldest first."""
        latest: dict[tuple[int, int], bool] = {}
        for answer in answers:
            if answer.prerequisite in index and answer.concept in index and answer.prerequisite != answer.concept:
                pair = index[answer.prerequisite], index[answer.concept]
                latest.pop(pair, None)
                latest[pair] = answer.needed
        before, after = np.array(list(latest), np.intp).reshape(-1, 2).T
        return cls(before, after, np.array(list(latest.values()), bool))

    def __len__(self) -> int:
        return len(self.needed)

    def __getitem__(self, which: Flags | Ints | slice) -> "AnswerArrays":
        return AnswerArrays(self.before[which], self.after[which], self.needed[which])

    def __add__(self, others: "AnswerArrays") -> "AnswerArrays":
        return AnswerArrays(*map(np.append, vars(self).values(), vars(others).values()))

    def shuffled(self) -> "AnswerArrays":
        """In an order that looks random but depends only on the pairs."""
        return self[np.lexsort((self.after, self.before))[np.random.default_rng(0).permutation(len(self))]]

    def stratified(self) -> "AnswerArrays":
        """Shuffled, with the noes before the yeses, so that taking every k-th gives a stratified sample."""
        shuffled = self.shuffled()
        return shuffled[np.argsort(shuffled.needed, kind="stable")]

    def require(self, method: str, total: int) -> None:
        yes = int(self.needed.sum())
        if len(self) < total:
            raise TooFewLabels(method, total, len(self), "answered pairs")
        for kind, given in (("yes", yes), ("no", len(self) - yes)):
            if given < ANSWERS_OF_EACH_KIND:
                raise TooFewLabels(method, ANSWERS_OF_EACH_KIND, given, f"pairs answered {kind}")
