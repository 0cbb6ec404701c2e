"""Which rows are the header, where its headings are not known beforehand."""

import re
from collections import Counter
from collections.abc import Sequence

from lti_tool.core.spreadsheets import cells

Rows = list[list[str]]
_MOST_ROWS = 3


def could_be_headings(row: Sequence[str]) -> bool:
    return not any(cells.is_date(cell) or cells.is_address(cell) for cell in map(str.strip, row))


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def first_row(rows: Rows) -> int:
    """The first row that spans the table. Titles and notes above it are narrower."""
    spans = [max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0) for row in rows]
    widest, usual = max(map(filled, rows)), Counter(filter(None, spans)).most_common(1)[0][0]
    for index, row in enumerate(rows):
        spans_it = spans[index] == max(spans) or (spans[index] >= usual and filled(row) > 1)
        below = rows[index + 1] if index + 1 < len(rows) else []
        spans_it |= filled(row) > 1 and _fills_gaps(row, below) and _fills_gaps(below, row)
        if widest == 1 and any(map(filled, rows[index + 2 :])) and index < 2 and _stands_apart(rows, index):
            continue
        if (spans_it or filled(row) >= max(3, widest / 3)) and could_be_headings(row):
            return index
    return list(map(filled, rows)).index(widest)


def _stands_apart(rows: Rows, index: int) -> bool:
    """A title over one column has a blank row below it, as the answers do not."""
    return (
        not filled(rows[index + 1])
        and all(map(filled, rows[index + 2 : index + 5]))
        and "?" not in "".join(rows[index])
    )


def last_row(rows: Rows, first: int) -> int:
    """A further row belongs to the header if it has words, or nothing, over the columns of times and numbers."""
    last = first
    while last + 1 < min(first + _MOST_ROWS, len(rows)):
        row = [cell.strip() for cell in rows[last + 1]]
        following = rows[last + 2 : last + 3]
        above_codes = last == first and following and _is_machine_row(following[0])
        if not (_is_machine_row(row) or above_codes or _continues(rows[first], row, rows[last + 2 :])):
            break
        last += 1
    return last


def _is_machine_row(row: Sequence[str]) -> bool:
    return filled(row) > 1 and all(re.match(r"""\s*(\{["']\w+["'] ?:|$)""", cell) for cell in row)


def _continues(header: Sequence[str], row: Sequence[str], below: Rows) -> bool:
    if not filled(row) or not could_be_headings(row):
        return False
    over_dates, over_numbers = [], []
    for place, cell in enumerate(row):
        column = [text for each in below if place < len(each) and (text := each[place].strip())]
        if column and sum(map(cells.is_date, column)) > 0.8 * len(column):
            over_dates.append(cell)
        elif column and all(map(cells.is_number, column)):
            over_numbers.append(cell)
    if any(char.isdigit() for cell in over_dates for char in cell) or any(map(cells.is_number, over_numbers)):
        return False
    words = {cell for cell in over_numbers if not cells.says_nothing(cell) and not cells.is_on_a_scale(cell)}
    if len(words) > 1 or (over_dates and not any(map(cells.says_nothing, over_dates))):
        return True
    if any(over_dates) or not (over_dates or (over_numbers and not row[0])):
        return False
    # A label such as "Response" stands under several questions, and nobody answers with it.
    labels = {cell for cell, count in Counter(row).items() if cell and count > 1}
    labelled = len(below) > 9 and bool(labels.difference(cell.strip() for each in below for cell in each))
    return _fills_gaps(header, row) or len(over_dates) > 1 or labelled


def _fills_gaps(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """A question that spans several columns leaves gaps, which the row below fills."""
    return any(cell.strip() and not above.strip() for above, cell in zip(upper, lower, strict=False))


def merged(rows: Rows) -> list[str]:
    """One heading for each column of a header of one or more rows."""
    header = [cell.strip() for cell in rows[0]]
    for row in (each for each in rows[1:] if not _is_machine_row(each)):
        lower, spanning = [cell.strip() for cell in row], ""
        header += [""] * (len(lower) - len(header))
        # A full row of questions under a row of their codes replaces it.
        replaces, counts = not _fills_gaps(header, lower) and filled(lower) >= filled(header), Counter(lower)
        for place, cell in enumerate(lower):
            own, spanning = header[place], header[place] or spanning
            if replaces and " " not in own:
                header[place] = cell
            elif cell and cell != own and not (own and counts[cell] > 1):
                header[place] = f"{spanning} - {cell}" if spanning else cell
    return header
