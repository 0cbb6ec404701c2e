"""The one place that decides what a column holds, from a sample of its cells and from its heading."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from enum import StrEnum

from engines.messages import pgettext
from lti_tool.core.scales import is_aside, scale_of
from lti_tool.core.spreadsheets import cells, choices, headings

_MOST = 0.8
_MOST_CHOICES = 40
_MOST_POINTS = 11
_NUMBERED_POINT = re.compile(r"\d\d?(?: ?[-–=:(] ?\D{1,30})?")
# Between ticked boxes, forms put a line break, three spaces, a comma, a semicolon or a bar.
_BETWEEN_CHOICES = re.compile(r"\n| {3}|(?<!\\), ?|[;┋|]")
_UNIX_TIME = re.compile(r"(?:9[5-9]|[1-3]\d\d)\d{7}(?:\d{3})?(?:\.\d+)?")
_SERIAL_TIME = re.compile(r"4\d{4}(?:[.,]\d+)?")
"""Days since 1900, which a spreadsheet writes once a cell has lost its date format."""
_WHOLE_HTML = re.compile(r"(?is)<(p|div|ul|ol|h\d)\b[^<>]*>.*</(p|div|ul|ol|h\d)>")


class Kind(StrEnum):
    """Each value goes on from "The column holds"."""

    EMPTY = pgettext("a column holds", "nothing")
    PROSE = pgettext("a column holds", "written answers")
    CHOICE = pgettext("a column holds", "choices from a list")
    RATING = pgettext("a column holds", "ratings or small numbers")
    NUMBER = pgettext("a column holds", "numbers")
    TIME = pgettext("a column holds", "times")
    DURATION = pgettext("a column holds", "durations")
    NAME = pgettext("a column holds", "names")
    ID = pgettext("a column holds", "ids")
    ADDRESS = pgettext("a column holds", "addresses")
    FILE = pgettext("a column holds", "files or links")
    LABEL = pgettext("a column holds", "a word or two, which could be names")
    NAME_OR_PROSE = pgettext("a column holds", "either names or short answers")


IDENTIFYING = frozenset({Kind.TIME, Kind.DURATION, Kind.NAME, Kind.ID, Kind.ADDRESS, Kind.FILE})
"""What could tell who wrote a row."""


def kind_of(heading: str, sample: Sequence[str]) -> Kind:
    given = [cell for cell in sample if not cells.is_skipped(cell)]
    # "None" and "n/a" are written under every kind of question.
    telling = Counter(cell for cell in given if not cells.says_nothing(cell))
    if not telling:
        return Kind.EMPTY if not given else Kind.PROSE if headings.invites_writing(heading) else Kind.CHOICE
    return _by_form(heading, telling) or _by_heading(heading, telling) or _of_words(heading, telling)


def holds_html(sample: Sequence[str]) -> bool:
    """An editor wraps every answer in tags. People who merely write about a tag do not."""
    return bool(sample) and _share(Counter(sample), _WHOLE_HTML.fullmatch) >= _MOST


def _share(counts: Counter[str], test: Callable[[str], object]) -> float:
    return sum(count for cell, count in counts.items() if test(cell)) / counts.total()


def _by_form(heading: str, counts: Counter[str]) -> Kind | None:
    if _share(counts, cells.is_address) >= 0.5:
        return Kind.ADDRESS
    if _share(counts, cells.is_date) >= _MOST:
        return Kind.TIME
    # An open question may be answered with a number, by some.
    if _share(counts, cells.is_number) >= (1 if headings.invites_writing(heading) else _MOST):
        return _of_numbers(heading, counts)
    forms = (Kind.DURATION, cells.is_duration), (Kind.FILE, cells.is_file), (Kind.ID, cells.is_code)
    for kind, test in forms:
        if _share(counts, test) >= _MOST and not any(cells.is_sentence(each) for each in counts if not test(each)):
            return kind
    return None


def _of_numbers(heading: str, counts: Counter[str]) -> Kind:
    if headings.says_duration(heading):
        return Kind.DURATION
    if headings.says_time(heading) and _share(counts, _UNIX_TIME.fullmatch) >= _MOST:
        return Kind.TIME
    if _share(counts, _SERIAL_TIME.fullmatch) == 1 and any(len(cell) > 8 for cell in counts):
        return Kind.TIME
    if headings.asks_id(heading) or _share(counts, re.compile(r"\+?\d{6,}").fullmatch) >= _MOST:
        return Kind.ID
    return Kind.RATING if _share(counts, re.compile(r"(?:\d|10)(?:[.,]\d+)?").fullmatch) >= _MOST else Kind.NUMBER


def _by_heading(heading: str, counts: Counter[str]) -> Kind | None:
    """A heading that asks who is answering is believed, unless the cells go on to say something."""
    if _share(counts, cells.is_sentence) > 0.3 or _share(counts, cells.is_on_a_scale) >= _MOST:
        return None
    # "How could the e-mail reminders improve?" asks nobody who they are, but "Name, if you would like a reply" does.
    asks = headings.invites_writing(heading) or headings.is_question(heading)
    if asks and _share(counts, _could_identify) < 0.5:
        return None
    if headings.asks_name(heading) or headings.asks_group(heading):
        return Kind.NAME
    return Kind.ADDRESS if headings.asks_address(heading) else Kind.ID if headings.asks_id(heading) else None


def _could_identify(cell: str) -> bool:
    return cells.could_be_a_name(cell) or cells.is_address(cell) or cells.is_code(cell)


def _of_words(heading: str, counts: Counter[str]) -> Kind:
    invited, distinct = headings.invites_writing(heading), Counter(counts.keys())
    if _share(counts, cells.is_on_a_scale) >= 0.6 and _share(counts, cells.is_sentence) < 0.1:
        return Kind.RATING
    if not headings.says_comments(heading) and _is_a_scale(counts, invited):
        return Kind.RATING
    if not headings.says_comments(heading) and (_is_a_list(counts, invited) or _has_an_other_box(heading, counts)):
        return Kind.CHOICE
    if _lists_things(heading, distinct):
        return Kind.PROSE
    sentences = _share(distinct, cells.is_sentence)
    if sentences < 0.2 and _share(distinct, lambda cell: cells.is_full_name(cell) or cells.is_address(cell)) >= 0.6:
        return Kind.NAME if not invited else Kind.NAME_OR_PROSE if len(distinct) > 2 else Kind.PROSE
    if not invited and sentences < 0.1:
        if _share(distinct, cells.is_name) >= _MOST:
            return Kind.LABEL
        # Not everybody types their name with capitals.
        some_names = _share(distinct, cells.is_name) >= 0.5
        if (some_names or not headings.is_question(heading)) and _share(distinct, _could_identify) >= _MOST:
            return Kind.LABEL
    return _uncapitalised_names(heading, counts) if sentences < 0.2 else Kind.PROSE


def _is_a_scale(counts: Counter[str], invited: bool) -> bool:
    """In a small class, few of its points are chosen twice."""
    points = [cell for cell in counts if not is_aside(cell)]
    if not 2 + invited <= len(points) <= _MOST_POINTS:
        return False
    return all(map(_NUMBERED_POINT.fullmatch, points)) or scale_of(points) is not None


def _uncapitalised_names(heading: str, counts: Counter[str]) -> Kind:
    """A word or two that differ from row to row, under a question. With no capitals to go by, the user is asked."""
    distinct = Counter(counts.keys())
    if len(distinct) < 3 or _share(distinct, cells.could_be_a_name) < _MOST:
        return Kind.PROSE
    if headings.asks_who(heading):
        return Kind.NAME
    if len(distinct) < 0.6 * counts.total():
        return Kind.PROSE
    if not headings.invites_writing(heading) and not headings.offers_choices(heading):
        return Kind.NAME_OR_PROSE
    return Kind.NAME_OR_PROSE if _share(distinct, cells.could_be_a_full_name) >= 0.6 else Kind.PROSE


def _has_an_other_box(heading: str, answers: Counter[str]) -> bool:
    """Choices, however many of the answers were typed beside them."""
    ticked = choices.ticked(answers)
    counts = choices.times_chosen(answers, ticked.__getitem__)
    typed = {each for each in counts if choices.typed_under_other(each) is not None}
    common = {each for each, count in counts.items() if count >= max(3, 0.04 * answers.total())} - typed
    chosen = _share(answers, lambda answer: ticked[answer][0] in common)
    if typed and common and chosen + _share(answers, lambda answer: ticked[answer][0] in typed) >= 0.6:
        return True
    # People who type the same thing differ in their capitals and full stops.
    spellings = Counter(each.casefold().strip(" .!。") for each in counts)
    if len(common) < 2 or any(spellings[each.casefold().strip(" .!。")] > 1 for each in common):
        return False
    together = _share(answers, lambda answer: len(common.intersection(ticked[answer])) > 1)
    is_closed = headings.offers_choices(heading) or not headings.invites_writing(heading)
    return chosen >= 0.6 and (is_closed or together >= 0.1)


def _lists_things(heading: str, distinct: Counter[str]) -> bool:
    """A list such as "Python, Java, Rust" is written as names are, but most people do not share a name."""
    several = _share(distinct, lambda cell: cell.count(",") > 1 and not cells.is_full_name(cell.partition(",")[0]))
    commonest = max(choices.times_chosen(Counter(map(str.casefold, distinct)), _split).values(), default=0)
    return headings.is_question(heading) and len(distinct) > 9 and several > 0.2 and commonest > len(distinct) / 2


def _is_a_list(answers: Counter[str], invited: bool) -> bool:
    """Whether most of what was answered was also answered by somebody else."""
    if _share(answers, lambda cell: cell[-1] in ".!?。！？") > 0.5 and (invited or len(answers) > 6):
        return False
    counts = choices.times_chosen(answers, _split)
    # Whole sentences under an open question are read even if they repeat, unless several were ticked at once.
    if invited and counts.total() < 1.2 * answers.total() and _share(answers, cells.is_sentence) >= 0.4:
        return False
    repeated = [count for count in counts.values() if count > 1]
    once = len(counts) - len(repeated)
    # Typed answers repeat too ("Good"), but they have a long tail.
    if once > len(repeated) and once >= (3 if invited else 0.1 * counts.total()):
        return False
    return 0 < len(repeated) <= _MOST_CHOICES and sum(repeated) >= _MOST * counts.total()


def _split(answer: str) -> set[str]:
    return set(filter(None, map(str.strip, _BETWEEN_CHOICES.split(answer))))
