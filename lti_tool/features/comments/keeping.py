"""Keeping the teacher's marks when the answers that carry them change."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from engines.comments.cleaning import fold_key, for_model
from engines.comments.records import Label

Row = dict[str, Any]
Labels = Mapping[tuple[str, str], Mapping[Label, bool]]
"""By question and text."""


def keep_corrections(rows: Sequence[Row], gone: Iterable[Mapping[Any, Any]], from_file: Labels) -> None:
    """One answer holds a correction for all its repeats. So it passes on when that one goes, and it beats a file."""
    orphans = [row for row in gone if row["corrections"]]
    if not orphans and not from_file:
        return
    key_of = cache(lambda text: fold_key(for_model(text)))
    held, left = defaultdict(set), defaultdict[tuple[str, str], dict[str, bool]](dict)
    for row in rows:
        if row["corrections"]:
            held[row["question"], key_of(row["text"])].update(row["corrections"])
    for orphan in orphans:
        left[orphan["question"], key_of(orphan["text"])] |= orphan["corrections"]
    for row in rows:
        fold = row["question"], key_of(row["text"])
        inherited = {label: value for label, value in left.pop(fold, {}).items() if label not in held[fold]}
        held[fold].update(inherited)
        given = from_file.get((row["question"], row["text"]), {})
        unopposed = {label: value for label, value in given.items() if label not in held[fold]}
        row["corrections"] = {**unopposed, **inherited, **(row["corrections"] or {})} or None


def keep_handled(new: Iterable[Row], gone: Iterable[Mapping[Any, Any]]) -> None:
    """An answer gets another id when its survey is made anonymous. Its repeats may be other people's."""
    handled = defaultdict[tuple[str, str], int](int)
    for old in gone:
        handled[old["question"], old["text"]] += old["handled"] and old["author_id"] is not None
    for row in new:
        if row["author_id"] is None and handled.get(said := (row["question"], row["text"])):
            handled[said] -= 1
            row["handled"] = True
