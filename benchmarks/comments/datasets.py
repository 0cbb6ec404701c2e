"""The public comment sets, as the engine's records."""

from collections.abc import Iterable
from pathlib import Path

from engines.comments.records import LABELS, Comment
from training.comments.public import read_dataset


def comments_of(folder: Path, split: str | None = None) -> list[Comment]:
    return [
        Comment(
            row["text"],
            row.get("respondent", ""),
            row.get("target", ""),
            {label: row[label] == "1" for label in LABELS if label in row},
        )
        for row in read_dataset(folder)
        if split in (None, row["split"])
    ]


def unlabelled(comments: Iterable[Comment]) -> list[Comment]:
    return [Comment(comment.text, comment.respondent, comment.target) for comment in comments]
