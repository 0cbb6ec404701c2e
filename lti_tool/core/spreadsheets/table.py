"""A table that has been read and checked."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engines.errors import UserError
from lti_tool.core.spreadsheets import dates, formulas, values
from lti_tool.core.spreadsheets.columns import BadCell, ColumnSpec, bare_id, header_positions


def tidy(cells: pl.Series, escaped: bool) -> pl.Series:
    """Trimmed text in one Unicode form, or null for a blank cell. Only CSV and TSV have formulas `escaped`."""
    cells = cells.str.strip_chars()
    # Most columns of a long log are plain ASCII, and skip the slow steps.
    if cells.str.contains(r"[^\x00-\x7f]|'").any():
        cells = cells.str.replace_all("[\u00a0\u202f]", " ").str.normalize("NFC")
        cells = formulas.unescape_formulas(cells) if escaped else cells
    return cells.set((cells == "").fill_null(False), None)


class Table:
    """An optional column that the file lacks reads as blank; `name in table` tells whether it was there."""

    def __init__(
        self,
        name: str,
        header: Sequence[str],
        cells: pl.DataFrame,
        columns: Sequence[ColumnSpec],
        first_row: int,
        escaped: bool,
    ) -> None:
        self.name = name
        self.header = [heading.strip() for heading in header]
        found = header_positions(header, columns)
        for column, (_, *others) in found.items():
            if others:
                raise UserError(f"{name} has more than one column named {column}. Rename or remove the others.")
        self._present = set(found)
        # A table that was copied from a chat ends in a row of backticks.
        written = pl.any_horizontal(pl.all().str.contains(r"[^\s`]")).fill_null(False)
        keep = cells.select(written & ~_repeats_header(header)).to_series()
        self.rows: NDArray[np.int64] = keep.arg_true().to_numpy().astype(np.int64) + first_row
        """Each row's number in the file, as a spreadsheet shows it."""
        cells, blank = cells.filter(keep), pl.Series(dtype=pl.String).extend_constant(None, len(self.rows))
        self._text = pl.DataFrame(
            {
                each.name: tidy(cells.to_series(found[each.name][0]), escaped) if each.name in found else blank
                for each in columns
            }
        )
        self._numbers: dict[str, pl.Series] = {}
        self._dated: set[str] = set()
        self._number_format = values.number_format_of(
            self._text[each.name] for each in columns if each.kind == "number"
        )
        # A percentage of another column needs that column read first.
        for each in sorted(columns, key=lambda each: isinstance(each.percent_of, str)):
            try:
                self._read(each)
            except BadCell as bad:
                raise self.error(bad.index, each.name, str(bad)) from None

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return column in self._present

    def texts(self, column: str) -> list[str]:
        """Any column as it was written, with "" for a blank."""
        return self._text[column].fill_null("").to_list()

    def numbers(self, column: str) -> NDArray[np.float64]:
        """A number, flag or time column, with NaN for a blank. Dates are seconds since 1970, UTC."""
        return self._numbers[column].to_numpy(writable=True)

    def flags(self, column: str) -> list[bool | None]:
        return self._numbers[column].cast(pl.Boolean).to_list()

    def codes(self, column: str) -> tuple[list[str], NDArray[np.int64]]:
        """The distinct texts in order of appearance, and each row's index among them. Fast on millions of rows."""
        cells = self._text[column].fill_null("")
        distinct = cells.unique(maintain_order=True)
        return distinct.to_list(), cells.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)

    def has_dates(self, column: str) -> bool:
        """Whether a time column held dates rather than plain numbers."""
        return column in self._dated

    def error(self, index: int, column: str, problem: str) -> UserError:
        """An error to raise about one cell. `problem` goes on from the value: "is above max_score. Correct it."."""
        value = self._text[column][int(index)]
        shown = "" if value is None else f' "{value[:60]}{"…" * (len(value) > 60)}"'
        return UserError(f"{self.name}, row {self.rows[index]}: {column}{shown} {problem}")

    def require_unique(self, *columns: str) -> None:
        """Refuse two rows that agree in all these columns."""
        keys = self._text.select(pl.struct(columns)).to_series()
        if len(repeats := (~keys.is_first_distinct()).arg_true()):
            first = keys.is_duplicated().arg_true()
            twin = next(index for index in first if keys[index] == keys[repeats[0]])
            same = f" for the same {' and '.join(columns[:-1])}" if columns[1:] else ""
            raise self.error(repeats[0], columns[-1], f"is also in row {self.rows[twin]}{same}. Keep one of the two.")

    def require_spelling(self, column: str, known: Iterable[str], where: str) -> None:
        """Refuse an id such as 7 where another file has 007: a spreadsheet has changed one of them."""
        (names, codes), theirs = self.codes(column), set(known)
        unused = {bare_id(name): name for name in sorted(theirs.difference(names))}
        for code, name in enumerate(names):
            if name and name not in theirs and (twin := unused.get(bare_id(name))):
                raise self.error(int((codes == code).argmax()), column, f'is "{twin}" in {where}. Write both alike.')

    def refuse(self, rows: NDArray[np.bool_], column: str, problem: str) -> None:
        """Raise the error about the first of these rows, if there is one."""
        if rows.any():
            raise self.error(int(rows.argmax()), column, problem)

    def _read(self, column: ColumnSpec) -> None:
        cells = self._text[column.name]
        # A comment or a description may say anything.
        if column.kind != "text" or (column.required and not column.allow_blank):
            values.check_formulas(cells)
        if column.kind == "id":
            values.check_ids(cells)
        elif column.kind == "flag":
            self._numbers[column.name] = values.flags(cells)
        elif column.kind == "time" and dates.are_dates(cells):
            self._numbers[column.name] = dates.seconds(cells)
            self._dated.add(column.name)
        elif column.kind != "text":
            whole: pl.Series | float | str | None = column.percent_of
            if isinstance(whole, str):
                whole = self._numbers[whole] if whole in self else 1
            self._numbers[column.name] = values.numbers(
                cells, column, whole, self._number_format if column.kind == "number" else values.NumberFormat()
            )
            if isinstance(column.percent_of, str) and column.percent_of in self:
                values.check_shares(cells, self._numbers[column.name], self._text[column.percent_of])
            if column.kind == "time" and (seconds := dates.from_serials(self._numbers[column.name])) is not None:
                self._numbers[column.name] = seconds
                self._dated.add(column.name)
        if column.required and not column.allow_blank:
            blank = self._numbers.get(column.name, cells).is_null()
            values.refuse(blank, "has no value. Fill it in, or delete the row if it is a total or a note.")


def _repeats_header(header: Sequence[str]) -> pl.Expr:
    """Files that were joined end to end have a header in the middle."""
    if len(header) < 2:
        return pl.lit(False)
    return pl.all_horizontal(pl.nth(position).fill_null("") == heading for position, heading in enumerate(header))
