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


def carry_over_handled(new: Iterable[AnswerRow], old: Iterable[Mapping[Any, Any]]) -> None:
    """For the same answers under new ids. One copy stays handled, or keeps its own marks, for each that did."""
    marked = defaultdict(list)
    for row in old:
        if row["handled"] or row["own_marks"]:
            marked[row["question"], row["text"]].append(row)
    for row in new:
        if same := marked.get((row["question"], row["text"])):
            before = same.pop()
            row["handled"], row["own_marks"] = before["handled"], before["own_marks"]
