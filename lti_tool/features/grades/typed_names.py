"""Names that people typed, which differ only in case, spacing or width."""

import re
from collections import defaultdict

import numpy as np

from engines.messages import _
from lti_tool.core.spelling import name_key
from lti_tool.core.spreadsheets import Table
from lti_tool.core.spreadsheets.table import first_few

_MACHINE_MADE = re.compile(r"(?=.*\d)[!-~]+")
_NAMED = 5


class Spellings:
    """One spelling for each name: the commonest in the first table that has it."""

    def __init__(self, all_typed: bool) -> None:
        """Unless `all_typed`, ids such as "aB3" and "Ab3" stay apart, since a program may have made both."""
        self._all_typed = all_typed
        self._chosen: dict[str, str] = {}

    def unify(self, table: Table, column: str) -> list[str]:
        """Rewrite the column, and give a notice of what changed."""
        names, codes = table.codes(column)
        counts, changes = np.bincount(codes, minlength=len(names)).tolist(), {}
        for _count, name in sorted(zip((-count for count in counts), names, strict=True)):
            usual = self._chosen.setdefault(name_key(name), name)
            if name != usual and (self._all_typed or not all(map(_MACHINE_MADE.fullmatch, (name, usual)))):
                changes[name] = usual
        if not changes:
            return []
        table.rewrite(column, changes)
        by_usual = defaultdict(list)
        for name, usual in changes.items():
            by_usual[usual].append(f'"{name}"')
        read = [_('{spellings} as "{usual}"', spellings=others, usual=usual) for usual, others in by_usual.items()]
        return [_("{file}, {column}: read {changes}.", file=table.name, column=column, changes=first_few(read, _NAMED))]
