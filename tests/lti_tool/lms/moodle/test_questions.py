import json

import pytest

from lti_tool.lms.moodle.questions import read_question


def reply(stem="<p>Why?</p>", rest="", steps=(), outcome="correct", mark="1.00", kind="shortanswer", behaviour=""):
    rows = "".join(f"<tr><td>1</td><td>now</td><td>{'</td><td>'.join(step.split('|'))}</td></tr>" for step in steps)
    html = (
        f'<div class="que {behaviour}"><div class="formulation">{stem and f"<div class=qtext>{stem}</div>"}{rest}</div>'
        f'<div class="rightanswer">secret</div><div class="history"><table><tbody>{rows}</tbody></table></div></div>'
    )
    return {"slot": 1, "type": kind, "html": html, "stateclass": outcome, "mark": mark, "maxmark": 1}


MISS, AGAIN = "Submit: a|Tries remaining: 2|", "Try again|Tries remaining: 2|"
WRONG, RIGHT = "Submit: a|Incorrect|0.00", "Submit: b|Correct|0.67"


@pytest.mark.parametrize(
    ("steps", "outcome", "mark", "scores"),
    [
        (["Saved: a|Answer saved|"], "correct", "1.00", (1,)),
        (["Saved: a|Answer saved|"], "partiallycorrect", "0,25", (0.25,)),
        (["Saved: a|Answer saved|"], "incorrect", "-0.33", (0,)),
        ([], "notanswered", "", ()),
        (["Saved: words|Answer saved|"], "requiresgrading", "", ()),
        ([MISS, AGAIN, RIGHT], "correct", "0.67", (0, 1)),
        (["Submit: |Incomplete answer|", MISS], "incorrect", "0.00", (0,)),
        ([MISS, AGAIN, "Saved: b|Tries remaining: 2|"], "correct", "0.67", (0, 1)),
        ([WRONG, "Submit: c|Partially correct|0.40", RIGHT], "correct", "0.67", (0, 0.4, 1)),
        ([RIGHT, WRONG], "incorrect", "1.00", (1,)),
        ([WRONG, "Saved: |Not complete|"], "notanswered", "0.00", (0,)),
        ([WRONG, "Manually graded 1 with comment:|Correct|1.00"], "correct", "1.00", (1,)),
        (["Absenden: a|Falsch|0,00", "Absenden: b|Richtig|0,67"], "correct", "0,67", (0, 1)),
    ],
)
def test_tries_are_read_from_the_history(steps, outcome, mark, scores):
    assert read_question(reply(steps=steps, outcome=outcome, mark=mark)).scores == scores


@pytest.mark.parametrize(
    ("outcome", "mark", "score"), [("correct", "3.00", 1), ("incorrect", "-6.00", 0), ("partiallycorrect", "1.50", 0.5)]
)
def test_certainty_does_not_change_a_score(outcome, mark, score):
    assert read_question(reply(outcome=outcome, mark=mark, behaviour="deferredcbm")).scores == (score,)


def choosing(*choices):
    labels = (
        f'<div data-region="answer-label"><span>{n}.</span><div class="flex-fill">{each}</div></div>'
        for n, each in enumerate(choices)
    )
    return read_question(
        reply("Which is true?", f'<div class="answer">{"".join(labels)}</div>', kind="multichoice")
    ).key


def test_choices_and_pictures_tell_questions_apart_and_their_order_does_not():
    assert choosing("p", "q") == choosing("q", "p") != choosing("p", "r")
    first, same, other = (
        read_question(reply(f'<img src="/pluginfile.php/{path}">')).key for path in ("1/a.png", "2/a.png", "1/b.png")
    )
    assert first == same != other


def test_a_calculated_question_is_one_question_whatever_its_numbers():
    def keys(kind):
        return {read_question(reply(f"Double {number}.", kind=kind)).key for number in ("1.5", "-20")}

    assert (len(keys("calculated")), len(keys("numerical"))) == (1, 2)


def test_a_cloze_questions_text_holds_no_response_or_feedback():
    gap = '<span class="subquestion"><input value="mine"><span class="feedbackspan">The answer is for</span></span>'
    question = read_question(
        reply("", f'<h4 class="accesshide">Question text</h4><p>Start {gap} here</p>', kind="multianswer")
    )
    assert question.text == "Start here"


def test_a_description_is_no_question():
    assert read_question(reply(kind="description")) is None


@pytest.fixture
def recorded(shared):
    def recorded(name):
        body = json.loads((shared / "platforms/moodle-replies" / f"{name}.json").read_text())["body"]
        return [read_question(question) for question in body["questions"]]

    return recorded


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("mod_quiz_get_attempt_review.interactive", [(1,), (0, 1), (0, 0, 1), (1,)]),
        ("v4.5.mod_quiz_get_attempt_review.interactive", [(1,), (0, 1), (0, 0, 1), (1,)]),
        ("mod_quiz_get_attempt_review.adaptive", [(1,), (0, 1)]),
        ("mod_quiz_get_attempt_review.deferred-essay-ungraded", [(1,), (1,), (1,), (), (0,)]),
    ],
)
def test_real_reviews(recorded, name, scores):
    assert [question.scores for question in recorded(name)] == scores


def test_a_real_question_keeps_its_key_across_quizzes_and_versions(recorded):
    first = recorded("mod_quiz_get_attempt_review.interactive")[0]
    assert first.text == "Which of these Python types is mutable?"
    for name in ("v4.5.mod_quiz_get_attempt_review.interactive", "mod_quiz_get_attempt_review.deferred"):
        assert first.key in [question.key for question in recorded(name)]


def test_text_that_the_emoticon_filter_replaced_is_put_back():
    def asked(middle):
        return read_question(reply(f"What is char{middle} for?"))

    no, yes = (asked(f'<img class="icon emoticon" src="/image.php/boost/core/1/s/{each}">') for each in ("no", "yes"))
    assert (no.text, no.key) == ("What is char(n) for?", asked("(n)").key)
    assert no.key != yes.key
    assert (no.former_key, asked("(n)").former_key) == (asked("").key, "")
