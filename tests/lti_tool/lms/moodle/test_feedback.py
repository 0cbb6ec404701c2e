import json
from types import SimpleNamespace

from lti_tool.lms.moodle.feedback import Feedbacks
from sample_lms.school.records import GroupMode
from support.surveys import add_survey, school  # noqa: F401


def test_settings_are_read_without_the_right_to_edit(course, add_survey, lms):  # noqa: F811
    add_survey(closes=0)
    add_survey(anonymous=False, visible=False, group_mode=GroupMode.SEPARATE)
    add_survey(withheld=True)
    groups = tuple(str(group.id) for group in course.groups)
    assert [
        (each.anonymous, each.open, each.visible, each.groups, bool(each.obstacle)) for each in lms.surveys.surveys()
    ] == [
        (True, True, True, None, False),
        (False, False, False, groups, False),
        (True, False, True, None, True),
    ]


def recorded(shared, kind):
    folder = shared / "platforms" / "moodle-replies"
    names = f"mod_feedback_get_items.{kind}.json", f"mod_feedback_get_responses_analysis.{kind}.json"
    course = SimpleNamespace(fetch=lambda calls: [json.loads((folder / name).read_text())["body"] for name in names])
    return Feedbacks(course).responses(SimpleNamespace(id="31"))


def test_recorded_anonymous_responses_give_their_answers_and_no_author(shared):
    found = recorded(shared, "anon")
    assert found.questions == {"6": "What should change?", "7": "One word for the course"}
    assert found.responses[0].answers == {"6": 'Great labs!\nThe TA\'s feedback was "really" helpful.', "7": "fun"}
    assert [each.author for each in found.responses] == [None] * 10


def test_recorded_named_responses_have_their_authors(shared):
    first = recorded(shared, "named").responses[0]
    assert first.answers == {"13": "The lectures move too fast & I get lost after week 3.", "14": "fast"}
    assert first.author == "1003"
