import threading
import time
from dataclasses import replace

import pytest

from lti_tool.core.lms_errors import LmsNotFound, LmsUnavailable
from lti_tool.lms import columns
from lti_tool.lti.claims import CLAIM
from support.lti_platform_services import Cell
from support.skew import shift_our_clock


@pytest.fixture
def course(lms, launched):
    return launched(lms)


@pytest.fixture
def book(lms):
    return lms.services


def ensure(course, tag="adjusted", resource_id="workshop-11"):
    return columns.ensure_column(course, tag, resource_id, "Essay", 80)


@pytest.fixture
def sheet(course):
    return columns.ColumnSheet(course, ensure(course))


def test_a_column_is_made_once_for_each_tag_and_activity(course, book):
    book.page_size = 1
    assert columns.find_column(course, "adjusted", "workshop-11") is None
    wanted = [("adjusted", "workshop-11"), ("reviewing", "workshop-11"), ("adjusted", "workshop-12")]
    made = [ensure(course, *each) for each in wanted]
    assert [ensure(course, *each) for each in wanted] == made
    assert (len(book.items), made[0].label, made[0].max_points) == (3, "Essay", 80)


def test_a_copied_course_does_not_adopt_the_column_that_came_with_it(course, lms, launched):
    original = ensure(course)
    assert ensure(launched(lms, {CLAIM + "context": {"id": "8"}})) != original


def test_a_failed_request_for_a_column_is_not_repeated(course, lms):
    replies = iter([None, ("", 504)])
    lms.broken["/lineitems"] = lambda: next(replies)
    with pytest.raises(LmsUnavailable):
        ensure(course)
    assert lms.calls("/lineitems") == 2


def test_grades_are_read_back_as_percentages_of_the_present_maximum(sheet, book):
    book.page_size = 2
    grades = {"1003": 87.5, "1004": 0, "1005": 100}
    assert sheet.write(grades) == {}
    assert {user: cell.points for user, cell in book.cells.items()} == {"1003": 70, "1004": 0, "1005": 80}
    assert sheet.read([*grades, "1006"]) == grades | {"1006": None}
    book.items[0]["scoreMaximum"] = 160
    assert sheet.read(["1005"]) == {"1005": 50}


def test_a_second_write_sends_nothing(sheet, book):
    for _ in range(2):
        assert sheet.write({"1003": 200 / 3, "1004": None}) == {}
    assert len(book.scores) == 1


def test_changes_within_one_second_all_land(sheet):
    for grade in (50, 60, None, 70, None, 80):
        assert sheet.write({"1003": grade}) == {}
        assert sheet.read(["1003"]) == {"1003": grade}


def test_a_grade_dated_in_the_future_does_not_block_ours(sheet, book):
    book.cells["1003"] = Cell(40, changed=int(time.time()) + 86400)
    assert (sheet.write({"1003": 100}), book.cells["1003"].points) == ({}, 80)


@pytest.mark.parametrize(
    ("comment", "kept"),
    [
        ("x < y & more", "x < y & more"),
        ('<p dir="ltr">x &lt; y</p>\n<p>Well done</p>', "x < y\n\nWell done"),
        ('<ul><li><b>See</b> <a href="/notes">this</a></li><li>Redo</li></ul>', "See this </notes>\nRedo"),
        ('<p>See <img src="plot.png"></p>', '<p>See <img src="plot.png"></p>'),
    ],
)
def test_a_teachers_comment_survives_a_score_and_its_undoing(sheet, book, comment, kept):
    book.cells["1003"] = Cell(40, comment)
    for grade in (75, None):
        assert (sheet.write({"1003": grade}), book.cells["1003"].comment) == ({}, kept)


def test_a_comment_that_results_leave_out_survives(sheet, book):
    book.cells["1003"] = Cell(None, "See me")
    sheet.unlisted = lambda students: columns.Unlisted({"1003": "See me"})
    sheet.write({"1003": 75})
    assert (book.cells["1003"].points, book.cells["1003"].comment) == (60, "See me")


@pytest.mark.parametrize("seconds_ahead", [0, 30, 3 * 86400])
def test_a_teachers_edit_during_the_write_stands_whatever_our_clock_says(sheet, book, monkeypatch, seconds_ahead):
    shift_our_clock(monkeypatch, seconds_ahead)
    book.before_score = lambda score: book.cells.update({"1003": Cell(77, changed=int(time.time()))})
    sheet.write({"1003": 50})
    assert (book.cells["1003"].points, len(book.scores)) == (77, 1)


@pytest.mark.parametrize("status", [429, 503, 504])
def test_a_score_is_sent_once_whatever_the_reply(sheet, book, status):
    book.after_score = lambda score: ("", status)
    with pytest.raises(LmsUnavailable):
        sheet.write({"1003": 50})
    assert len(book.scores) == 1


def test_refusals_stop_nobody_else_and_are_not_retried(sheet, book):
    book.cells["1003"] = Cell(40, locked=True)
    refusals = sheet.write({"1003": 90, "1001": 90, "1004": 120, "1005": float("nan"), "1006": 90})
    assert "does not grade" in refusals["1001"].cause
    assert {key: each.certain for key, each in refusals.items()} == {
        "1003": False,
        "1001": True,
        "1004": True,
        "1005": True,
    }
    assert sorted(score["userId"] for score in book.scores) == ["1001", "1003", "1006"]
    assert book.cells["1006"].points == 72


def test_several_scores_are_in_flight_at_once(sheet, book):
    together = threading.Barrier(columns.PARALLEL_POSTS, timeout=20)
    book.before_score = lambda score: together.wait()
    assert sheet.write({str(1003 + number): 50 for number in range(columns.PARALLEL_POSTS)}) == {}


def test_a_deleted_column_is_reported(course, lms):
    column = replace(ensure(course), url=f"{lms.url}/lineitems/9?type_id=3")
    with pytest.raises(LmsNotFound):
        columns.ColumnSheet(course, column).write({"1003": 50})
