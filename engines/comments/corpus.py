"""A survey's comments and examples as arrays, with each distinct text held once."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.comments.cleaning import normalise, repeat_key
from engines.comments.records import LABELS, MAX_CHARACTERS, Comment, Survey
from engines.errors import UserError
from engines.messages import _
from engines.text.adapter import Vectors

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Corpus:
    """Rows are the survey's comments, then its examples."""

    survey: Survey
    comments: list[Comment]
    texts: list[str]
    """The distinct texts that the encoder reads."""
    text_of: Rows
    representative: Rows
    """The first row with the same target and text."""
    labels: Vectors
    """The teacher's labels, a column for each of LABELS: 1, 0, or NaN where there is none."""

    @property
    def size(self) -> int:
        """How many rows are triaged."""
        return len(self.survey.comments)

    @property
    def blank(self) -> NDArray[np.bool_]:
        return np.array([not text for text in self.texts], bool)[self.text_of]

    def labelled(self, column: int) -> Rows:
        return np.flatnonzero(~np.isnan(self.labels[:, column]) & ~self.blank)

    def propagated_labels(self) -> Vectors:
        """`labels`, passed to their repeats. Then `own_labels`."""
        final = self.passed_to_repeats(self.labels)
        for row, comment in enumerate(self.comments):
            for label, value in comment.own_labels.items():
                final[row, LABELS.index(label)] = value
        return final

    def passed_to_repeats(self, labels: Vectors) -> Vectors:
        """A row without a label takes the one that most of its repeats have."""
        votes = np.nan_to_num(labels * 2 - 1)
        example = np.arange(len(votes)) >= self.size
        anywhere = example & np.array([not comment.target for comment in self.comments], bool)
        majority = np.zeros_like(votes)
        # The survey's own labels come first, then examples on the same target, then examples that name none.
        for voters, groups in [
            (~example, self.representative),
            (example, self.representative),
            (anywhere, self.text_of),
        ]:
            tally = np.zeros_like(votes)
            np.add.at(tally, groups[voters], votes[voters])
            majority = np.where(majority != 0, majority, tally[groups])
        return np.where(np.isnan(labels) & (majority != 0), majority > 0, labels).astype(np.float32)


def corpus_of(survey: Survey) -> Corpus:
    comments = [*survey.comments, *survey.examples]
    if any(len(comment.text) > MAX_CHARACTERS for comment in comments):
        raise UserError(_("A comment is longer than {limit} characters. Shorten or remove it.", limit=MAX_CHARACTERS))
    cleaned = {text: normalise(text) for text in {comment.text for comment in comments}}
    keys = {text: repeat_key(text) for text in cleaned.values()}

    # Repeats are encoded once, in their commonest spelling. Examples have no vote, so labels never change which.
    spelling: dict[str, str] = {}
    uses = Counter(cleaned[comment.text] for comment in survey.comments)
    for text in sorted(keys, key=lambda text: (-uses[text], text)):
        spelling.setdefault(keys[text], text)
    place = {key: index for index, key in enumerate(spelling)}
    text_of = [place[keys[cleaned[comment.text]]] for comment in comments]

    representatives: dict[tuple[str, int], int] = {}
    representative = [
        representatives.setdefault((comment.target, text_of[row]), row) for row, comment in enumerate(comments)
    ]
    labels = np.full((len(comments), len(LABELS)), np.nan, np.float32)
    for row, comment in enumerate(comments):
        for label, value in comment.labels.items():
            labels[row, LABELS.index(label)] = value
    return Corpus(
        survey, comments, list(spelling.values()), np.array(text_of, np.intp), np.array(representative, np.intp), labels
    )
