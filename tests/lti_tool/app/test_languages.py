import pickle
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from engines.errors import UserError
from engines.messages import _, ngettext, sentences, speaking, worded
from lti_tool.core import notices, stored_messages
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.languages import language_for
from lti_tool.core.rights import Right
from lti_tool.core.wording import ago, number
from lti_tool.web.sorting import alphabetical, by_name
from support.sample_lms import document, text_of

HEADINGS = {"en": "What needs you today", "zh": "今日待办", "es": "Pendiente para hoy"}


def heading(visitor):
    return document(visitor.get("")).findtext(".//h1")


@pytest.mark.parametrize(
    ("sent", "used"),
    [
        *[("zh-cn", "zh-Hans"), ("zh-Hans", "zh-Hans"), ("es_mx", "es-MX"), ("es-ve_wp", "es-VE"), ("en-US", "en-US")],
        *[("en", "en-GB"), ("en-pirate", "en-GB"), ("fr", "en-GB"), ("", "en-GB"), ("es-../x", "es"), (None, "en-GB")],
    ],
)
def test_a_tag_from_the_lms_finds_its_language(sent, used):
    assert language_for(sent).tag == used


def test_pages_follow_the_launch_until_the_reader_chooses_and_again_when_the_lms_changes(course, launch):
    course.teacher.language = "zh-cn"
    teacher = launch(course.teacher)
    assert heading(teacher) == HEADINGS["zh"]
    teacher.post("language", language="en")
    assert heading(teacher) == heading(launch(course.teacher)) == HEADINGS["en"]
    course.teacher.language = "es"
    assert heading(launch(course.teacher)) == HEADINGS["es"]


def test_a_launch_changes_a_name_but_not_the_order_of_its_parts(course, launch):
    names = []
    for course.teacher.given_name, course.teacher.family_name in (("陈", "静"), ("静", "陈"), ("李", "静")):
        launch(course.teacher)
        names.append(db.query(Person.name).filter_by(lms_id=str(course.teacher.id)).scalar())
        db.commit()
    assert names == ["陈 静", "陈 静", "李 静"]


def test_without_a_visit_the_browser_chooses(app):
    page = app.test_client().get("/courses/1/", headers={"Accept-Language": "fr, es;q=0.8, en;q=0.5"})
    assert document(page).get("lang") == "es"


def test_a_stored_notice_is_worded_for_each_reader(course, launch):
    teacher = launch(course.teacher)
    error = UserError(_("{site} is not answering.", site="<b>lms</b>"))
    notices.put(db.query(Course).one().id, "test", Right.EDIT, sentences(str(error), _("Trying again.")), "")
    db.commit()
    assert "<b>lms</b> is not answering. Trying again." in text_of(teacher.get(""))
    teacher.post("language", language="zh")
    assert "<b>lms</b> 没有响应。正在重试。" in text_of(teacher.get(""))


@pytest.mark.parametrize(
    "copy",
    [lambda text: stored_messages.loads(stored_messages.dumps(text)), lambda text: pickle.loads(pickle.dumps(text))],
)
def test_a_message_keeps_its_values(copy):
    values = {"day": date(2027, 3, 1), "names": ["Ana", "Iván"], "share": np.float32(0.5)}
    message = copy(ngettext("One", "{count}; {day}; {names}; {share:.1%}", 12345, **values))
    assert message == "12,345; 1 March 2027; Ana and Iván; 50.0%"
    with speaking(language_for("es")):
        assert worded(message) == "12.345; 1 de marzo de 2027; Ana y Iván; 50,0%"


@pytest.mark.parametrize("text", ["As 0.1.0 stored it {name}", '\x1e{"source": ["typed"]}', ""])
def test_plain_text_is_read_back_as_it_was(text):
    assert stored_messages.loads(stored_messages.dumps(text)) == text


def test_a_name_written_right_to_left_is_isolated_in_its_sentence():
    assert _("{name}: 3 of 4", name="ليلى") == "\u2068ليلى\u2069: 3 of 4"


@pytest.mark.parametrize(
    ("tag", "expected"),
    [("en", "2.5, 3 days ago"), ("es", "2,5, hace 3 días"), ("es-MX", "2.5, hace 3 días"), ("zh", "2.5, 3天前")],
)
def test_numbers_and_ages_follow_the_region(tag, expected):
    with speaking(language_for(tag)):
        assert f"{number(2.5)}, {ago(datetime.now(UTC) - timedelta(days=3, hours=20))}" == expected


def test_names_sort_as_the_reader_expects():
    chinese = ["陈静", "李娜", "李伟", "黎明", "单田", "王芳", "曾毅", "张敏"]
    assert sorted(sorted(chinese), key=by_name) == ["陈静", "黎明", "李娜", "李伟", "单田", "王芳", "曾毅", "张敏"]
    with speaking(language_for("es")):
        assert sorted(["Ñúñez", "Ortiz", "Nuria", "Álvaro"], key=alphabetical) == ["Álvaro", "Nuria", "Ñúñez", "Ortiz"]
