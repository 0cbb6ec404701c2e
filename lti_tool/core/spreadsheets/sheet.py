"""A table whose header has been found, before anything is made of its columns."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.core.documents.lines import shortened
from lti_tool.core.spreadsheets import formulas
from lti_tool.core.spreadsheets.cells import is_skipped, says_nothing
from lti_tool.core.spreadsheets.columns import ColumnSpec, header_positions, heading_key
from lti_tool.core.spreadsheets.contents import IDENTIFYING, Kind, kind_of

SKIP = "skip"
"""The role that leaves a column out."""
_SAMPLE, _SAMPLED_ROWS = 400, 20_000
_EXAMPLE = 100


@dataclass(frozen=True)
class Overrides:
    """The user's word on how to read a file."""

    columns: Sequence[tuple[str, str]] = ()
    """A role, and a column's heading or letter."""
    encoding: str | None = None
    header: tuple[int, int] | None = None
    """Its first and last row, from 1."""
    maxima: Mapping[str, float] = field(default_factory=dict)
    """What a column's scores are out of, by its letter."""


@dataclass(frozen=True)
class ColumnUse:
    """What was made of a column."""

    letter: str
    heading: str
    kind: Kind
    role: str
    """What it was read as. Blank if it was left out."""
    reason: str
    """Why it was left out, going on from "it"."""
    examples: tuple[str, ...]
    """A few cells in alphabetical order, and in a survey none that could tell who wrote a row."""


class UnclearColumns(UserError):
    """A table could not be read as its columns were understood. The user may know better."""

    def __init__(self, problem: str, uses: list[ColumnUse], options: str = "") -> None:
        """`options` tells a command's user how to say so. A page has controls instead."""
        super().__init__(sentences(problem, options))
        self.problem, self.uses = problem, uses


@contextmanager
def showing_columns(uses: Callable[[], list[ColumnUse]]) -> Iterator[None]:
    """A bad cell may only be in the wrong column, so any refusal comes with how the columns were read."""
    try:
        yield
    except UnclearColumns:
        raise
    except UserError as error:
        raise UnclearColumns(str(error), uses()) from None


def letter(position: int) -> str:
    """A column's name in a spreadsheet."""
    return (letter(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def tidy(cells: pl.Series, escaped: bool) -> pl.Series:
    """Trimmed text in one Unicode form, or null for a blank cell. Only CSV and TSV have formulas `escaped`."""
    cells = cells.str.strip_chars()
    # Most columns of a long log are plain ASCII, and skip the slow steps.
    if cells.str.contains(r"[^\x00-\x7f]|'").any():
        cells = cells.str.replace_all("[\u00a0\u202f]", " ").str.normalize("NFC")
        cells = formulas.unescape_formulas(cells) if escaped else cells
    return cells.set((cells == "").fill_null(False), None)


@dataclass
class Sheet:
    name: str
    header: list[str]
    cells: pl.DataFrame
    rows: NDArray[np.int64]
    """Each row's number in the file, as a spreadsheet shows it."""
    escaped: bool = False
    above: list[list[str]] = field(default_factory=list)
    """The file's rows down to the end of the header."""
    anonymous: bool = True
    """Whether examples of names, ids and times are withheld."""

    @classmethod
    def of(cls, name: str, columns: Mapping[str, pl.Series], rows: NDArray[np.int64]) -> "Sheet":
        """A table that was rearranged. It keeps the numbers of the rows that its cells came from."""
        return cls(name, list(columns), pl.DataFrame(dict(columns)), rows)

    def column(self, position: int) -> pl.Series:
        return tidy(self.cells.to_series(position), self.escaped)

    def add(self, cells: pl.Series) -> int:
        """Append a column that was made from others, and give its position."""
        self.cells = self.cells.with_columns(cells.alias(f"made {self.cells.width}"))
        return self.cells.width - 1

    def sample(self, position: int) -> list[str]:
        """Filled cells from all down the column."""
        column = self.cells.to_series(position)
        filled = tidy(_spread(column, _SAMPLED_ROWS), self.escaped).drop_nulls()
        if len(filled) < _SAMPLE and len(column) > _SAMPLED_ROWS:
            filled = tidy(_spread(column.filter(column != ""), _SAMPLED_ROWS), self.escaped).drop_nulls()
        return _spread(filled, _SAMPLE).to_list()

    @cached_property
    def kinds(self) -> list[Kind]:
        return [kind_of(heading, self._telling_sample(position)) for position, heading in enumerate(self.header)]

    def _telling_sample(self, position: int) -> list[str]:
        """Where nearly every cell is "NA" or the like, a sample holds too few of the others to tell what they are."""
        sample = self.sample(position)
        fillers = [cell for cell in set(sample) if says_nothing(cell) or is_skipped(cell)]
        if len(sample) < _SAMPLE or sum(map(sample.count, fillers)) < _SAMPLE / 2:
            return sample
        column = tidy(_spread(self.cells.to_series(position), _SAMPLED_ROWS), self.escaped).drop_nulls()
        return _spread(column.filter(~column.is_in(fillers)), _SAMPLE).to_list() or sample

    def chosen(self, overrides: Overrides, roles: Collection[str]) -> dict[int, str]:
        """The role that the user gave to each of some columns."""
        found: dict[int, str] = {}
        for role, column in overrides.columns:
            if role not in (*roles, SKIP):
                raise UserError(f'No column can be read as "{role}". Choose from {", ".join([*roles, SKIP])}.')
            # A letter comes first, so that there is a way to name every column.
            places = [place for place in range(len(self.header)) if letter(place) == column] or [
                place for place, heading in enumerate(self.header) if heading_key(heading) == heading_key(column)
            ]
            if not places:
                raise UserError(f'{self.name} has no column "{column}". Give its whole heading, or its letter.')
            found |= dict.fromkeys(places, role)
        return found

    def positions(self, columns: Sequence[ColumnSpec], chosen: Mapping[int, str] | None = None) -> dict[str, int]:
        """Where the declared columns stand, by the user's word or else by their headings."""
        chosen = chosen or {}
        found = header_positions(["" if place in chosen else each for place, each in enumerate(self.header)], columns)
        for column in columns:
            if places := [place for place, role in chosen.items() if role == column.name]:
                found[column.name] = places
        for name, places in found.items():
            if places[1:]:
                raise UserError(
                    _(
                        "{file} has more than one column named {name}. Rename or remove the others.",
                        file=self.name,
                        name=name,
                    )
                )
        return {name: places[0] for name, places in found.items()}

    def uses(self, roles: Mapping[int, str], reasons: Mapping[int, str] | None = None) -> list[ColumnUse]:
        """What was made of every column. One with no role or other reason was left out for what it holds."""
        found = []
        for place, (heading, kind) in enumerate(zip(self.header, self.kinds, strict=True)):
            role, reason = roles.get(place, ""), (reasons or {}).get(place, _("holds {contents}", contents=kind.value))
            if role == SKIP:
                role, reason = "", _("was skipped, as you asked")
            if heading or kind is not Kind.EMPTY:
                found.append(
                    ColumnUse(letter(place), heading, kind, role, "" if role else reason, self._examples(place, role))
                )
        return found

    def _examples(self, position: int, role: str) -> tuple[str, ...]:
        kind = self.kinds[position]
        if self.anonymous and (kind in IDENTIFYING or role in ("id", "respondent")):
            return ()
        distinct = sorted({" ".join(shortened(cell, _EXAMPLE).split()) for cell in self.sample(position)})
        # Among so few, what may be a name could be matched to its answer.
        if self.anonymous and kind in (Kind.LABEL, Kind.NAME_OR_PROSE) and len(distinct) < 5:
            return ()
        # Letters outside ASCII show whether the encoding is right.
        telling = sorted(distinct, key=lambda cell: (says_nothing(cell) or is_skipped(cell), cell.isascii()))
        return tuple(sorted(telling[:3]))

    def label(self, position: int) -> str:
        return f'{letter(position)} "{" ".join(self.header[position].split())[:60]}"'

    def either(self, places: Sequence[int]) -> str:
        return reduce(lambda one, other: _("{one} or {other}", one=one, other=other), map(self.label, places))


def _spread(cells: pl.Series, most: int) -> pl.Series:
    # At random, since every nth row of a regular table can be the same question or student.
    return cells if len(cells) <= most else cells.gather(np.random.default_rng(0).choice(len(cells), most, False))
