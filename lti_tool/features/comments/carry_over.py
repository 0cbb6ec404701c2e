"""Carrying the teacher's marks over when the answers that hold them are replaced or deleted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from engines.comments.cleaning import normalise, repeat_key
from engines.comments.records import Label

AnswerRow = dict[str, Any]
FileLabels = Mapping[tuple[str, str], Mapping[Label, bool]]
"""By question and text."""


def carry_over_corrections(
    rows: Sequence[AnswerRow], deleted: Iterable[Mapping[Any, Any]], from_file: FileLabels
) -> None:
    """A deleted answer's corrections pass to one of its repeats. A correction overrides a label from a file."""
    orphans = [row for row in deleted if row["corrections"]]
    if not orphans and not from_file:
        return
    key_of = cache(lambda text: repeat_key(normalise(text)))
    corrected, orphaned = defaultdict(set), defaultdict[tuple[str, str], dict[str, bool]](dict)
    for row in rows:
        if row["corrections"]:
            corrected[row["question"], key_of(row["text"])].update(row["corrections"])
    for orphan in orphans:
        orphaned[orphan["question"], key_of(orphan["text"])] |= orphan["corrections"]
    for row in rows:
        group = row["question"], key_of(row["text"])
        inherited = {label: value for label, value in orphaned.pop(group, {}).items() if label not in corrected[group]}
        corrected[group].update(inherited)
        given = from_file.get((row["question"], row["text"]), {})
        uncorrected = {label: value for label, value in given.items() if label not in corrected[group]}
        row["corrections"] = {**uncorrected, **inherited, **(row["corrections"] or {})} or None


def carry_over_handled(new: Iterable[AnswerRow], deleted: Iterable[Mapping[Any, Any]]) -> None:
    """An answer gets a new id when its survey is made anonymous. One copy stays handled for each that was."""
    handled = defaultdict[tuple[str, str], int](int)
    for old in deleted:
        handled[old["question"], old["text"]] += old["handled"] and old["author_id"] is not None
    for row in new:
        if row["author_id"] is None and handled.get(content := (row["question"], row["text"])):
            handled[content] -= 1
            row["handled"] = True
