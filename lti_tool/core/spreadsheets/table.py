"""A table that has been read and checked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.documents.lines import shortened
from lti_tool.core.spreadsheets import dates, values
from lti_tool.core.spreadsheets.columns import BadCell, ColumnSpec, bare_id
from lti_tool.core.spreadsheets.sheet import Sheet

_FAULTS_SPELLED_OUT, _ROWS_LISTED = 20, 500
_FAULTS_IN_A_COLUMN = 5


def first_few(items: Sequence[object], most: int) -> str:
    """As in "2, 3, 5 and 40 more"."""
    listed = ", ".join(map(str, items[:most]))
    return _("{listed} and {rest} more", listed=listed, rest=len(items) - most) if items[most:] else listed


class Table:
    """An optional column that the file lacks reads as blank; `name in table` tells whether it was there."""

    def __init__(
        self,
        sheet: Sheet,
        columns: Sequence[ColumnSpec],
        positions: Mapping[str, int] | None = None,
        check: Callable[["Table"], None] | None = None,
    ) -> None:
        """`check` may `flag` further bad cells, to be reported with the unreadable ones, which it sees as blank."""
        self.name, self.header, self.rows = sheet.name, sheet.header, sheet.rows
        found = sheet.positions(columns) if positions is None else positions
        self._present = set(found)
        blank = pl.Series(dtype=pl.String).extend_constant(None, len(self.rows))
        self._text = pl.DataFrame(
            {each.name: sheet.column(found[each.name]) if each.name in found else blank for each in columns}
        )
        self._numbers: dict[str, pl.Series] = {}
        self._dated: set[str] = set()
        self._faults: list[tuple[Sequence[int], str, str]] = []
        self._number_format = values.number_format_of(
            self._text[each.name] for each in columns if each.kind == "number"
        )
        # A percentage of another column needs that column read first.
        for each in sorted(columns, key=lambda each: isinstance(each.percent_of, str)):
            self._read_past_faults(each)
        if check:
            check(self)
        self._raise_faults()

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return column in self._present

    def texts(self, column: str) -> list[str]:
        """Any column as it was written, with "" for a blank."""
        return self._text[column].fill_null("").to_list()

    def first_texts(self, column: str, key: str) -> list[str]:
        """The first text that stands beside each distinct key, in the order of `codes`."""
        groups = self._text.group_by(key, maintain_order=True).agg(pl.col(column).drop_nulls().first())
        return groups[column].fill_null("").to_list()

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

    def rewrite(self, column: str, texts: Mapping[str, str]) -> None:
        self._text = self._text.with_columns(pl.col(column).replace(texts))

    def keep(self, rows: NDArray[np.bool_]) -> None:
        """Drop the other rows."""
        if not rows.all():
            self.rows, self._text = self.rows[rows], self._text.filter(pl.Series(rows))
            self._numbers = {name: cells.filter(pl.Series(rows)) for name, cells in self._numbers.items()}

    def superseded(self, keys: Sequence[str], times: str) -> NDArray[np.bool_]:
        """The rows that a later one repeats in these columns: later by the times if they can be read, else by row."""
        same = self._text.select(pl.struct(keys)).to_series()
        earlier: NDArray[np.bool_] = (~same.is_last_distinct()).to_numpy(writable=True)
        if earlier.any() and times in self:
            with suppress(BadCell):
                order = np.argsort(dates.seconds(self._text[times]).fill_null(0).to_numpy(), kind="stable")
                earlier[order] = (~same.gather(order).is_last_distinct()).to_numpy()
        return earlier

    def has_dates(self, column: str) -> bool:
        """Whether a time column held dates rather than plain numbers."""
        return column in self._dated

    def error(self, index: int, column: str, problem: str) -> UserError:
        """An error to raise about one cell. `problem` goes on from the value: "is above max_score. Correct it."."""
        value = self._text[column][int(index)]
        shown = "" if value is None else f' "{shortened(value, 60)}"'
        return UserError(
            _(
                "{file}, row {row:d}: {cell} {problem}",
                file=self.name,
                row=self.rows[index],
                cell=column + shown,
                problem=problem,
            )
        )

    def require_unique(self, *columns: str) -> None:
        """Refuse two rows that agree in all these columns."""
        keys = self._text.select(pl.struct(columns)).to_series()
        if len(repeats := (~keys.is_first_distinct()).arg_true()):
            first = keys.is_duplicated().arg_true()
            twin = next(index for index in first if keys[index] == keys[repeats[0]])
            row, same = self.rows[twin], columns[:-1]
            if same:
                problem = _(
                    "is also in row {row:d} for the same {columns}. Keep one of the two.", row=row, columns=same
                )
            else:
                problem = _("is also in row {row:d}. Keep one of the two.", row=row)
            raise self.error(repeats[0], columns[-1], problem)

    def require_spelling(self, column: str, known: Iterable[str], where: str) -> None:
        """Refuse an id such as 7 where another file has 007: a spreadsheet has changed one of them."""
        (names, codes), theirs = self.codes(column), set(known)
        unused = {bare_id(name): name for name in sorted(theirs.difference(names))}
        for code, name in enumerate(names):
            if name and name not in theirs and (twin := unused.get(bare_id(name))):
                raise self.error(
                    int((codes == code).argmax()),
                    column,
                    _('is "{twin}" in {where}. Write both alike.', twin=twin, where=where),
                )

    def flag(self, rows: NDArray[np.bool_], column: str, problem: str) -> None:
        if rows.any():
            self._faults.append((np.flatnonzero(rows).tolist(), column, problem))

    def refuse(self, rows: NDArray[np.bool_], column: str, problem: str) -> None:
        """Raise an error about all these rows, if there are any."""
        self.flag(rows, column, problem)
        self._raise_faults()

    def _raise_faults(self) -> None:
        if not self._faults:
            return
        first = (
            (index, column, problem)
            for indices, column, problem in self._faults
            for index in indices[:_FAULTS_SPELLED_OUT]
        )
        shown = sorted(first, key=lambda fault: self.rows[fault[0]])[:_FAULTS_SPELLED_OUT]
        lines = list(dict.fromkeys(str(self.error(*fault)) for fault in shown))
        every = self.rows[np.concatenate([fault[0] for fault in self._faults])]
        if len(rest := np.setdiff1d(every, [self.rows[fault[0]] for fault in shown])):
            lines.append(_("There are also bad cells in row {rows}.", rows=first_few(rest.tolist(), _ROWS_LISTED)))
        raise UserError("\n".join(lines) if lines[1:] else lines[0])

    def _read_past_faults(self, column: ColumnSpec) -> None:
        """Bad cells are noted and blanked, so that the column's other faults are found too."""
        cells = self._text[column.name]
        for _pass in range(_FAULTS_IN_A_COLUMN):
            try:
                self._read(column, cells)
                break
            except BadCell as bad:
                self._faults.append((bad.indices, column.name, str(bad)))
                cells = cells.clone().scatter(bad.indices, None)
                if column.kind == "time":
                    # What is left could read in another way, and be blamed for it.
                    self._raise_faults()
        else:
            self._raise_faults()
        if column.required and not column.allow_blank:
            blanked = cells.is_null() & self._text[column.name].is_not_null()
            blank = self._numbers.get(column.name, cells).is_null() & ~blanked
            problem = _("has no value. Fill it in, or delete the row if it is a total or a note.")
            self.flag(blank.to_numpy(), column.name, problem)

    def _read(self, column: ColumnSpec, cells: pl.Series) -> None:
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
