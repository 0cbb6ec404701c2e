import json

import pytest
from sqlalchemy import event, func, select

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, engine
from lti_tool.features.practice.bank.models import Answer, QuestionReport
from lti_tool.features.practice.player.models import Card, Goal, Round
from lti_tool.features.practice.player.playing import Overtaken, PlayedRound
from lti_tool.privacy import people
from support.installation import on_both_databases, run_jobs
from support.player import Player
from support.question_bank import decide, gift, hosted, set_categories, upload
from support.sample_lms import document


def answers():
    db.remove()
    return db.execute(select(Answer.response, Answer.fraction).order_by(Answer.id)).all()


def name_of(stem):
    return stem.lower().replace(" question", "").rstrip("?")


@on_both_databases
def test_an_answer_brings_its_feedback_and_the_next_question_but_no_key_of_that(player):
    player.start(concept="Stacks")
    assert "Think of plates" not in player.page.text
    assert "Practice affects no grade. Your teacher can see your answers" in player.text
    first = player.stem

    queries = []
    event.listen(engine(), "before_cursor_execute", lambda *query: queries.append(query[2]))
    player.choose("no")
    # One of them is the test's own, for its CSRF token.
    assert len(queries) <= 9
    done, asked = (document(player.page).get_element_by_id(each).text_content() for each in ("done", "asked"))
    assert all(each in done for each in (first, "Not right.", "Think of plates", "Right answer"))
    assert player.stem != first
    assert not any(each in asked for each in ("Think of plates", "Well done", "Right answer"))
    assert answers() == [("no", 0)]

    player.finish()
    assert "2 of 3 right" in player.text
    assert "Retry what I missed (1)" in player.text


def test_an_answer_that_is_sent_twice_counts_once_and_the_first_stands(player):
    player.start()
    action, wrong, right = player.form.action, player.fields("no"), player.fields("yes")
    following = player.send(action, **wrong).stem
    assert player.send(action, **wrong).stem == following
    assert "already answered" not in player.text
    assert "That answer stands" in player.send(action, **right).text
    assert "Not right." in player.open(action).text
    assert answers() == [("no", 0)]
    assert "Continue your round Question 2 of 6" in player.open("practice/mine").text


def test_of_two_requests_that_cross_only_one_is_stored(player):
    response = {name: [value] for name, value in player.start().fields("yes").items()}
    stored = db.scalars(select(Round)).one()
    one, other = (PlayedRound.load(db.get(Person, stored.student_id), stored.id, str) for _ in range(2))
    one.answer(1, int(response["question"][0]), response)
    with pytest.raises(Overtaken):
        other.answer(1, int(response["question"][0]), response)
    db.commit()
    assert len(answers()) == 1


def test_a_round_in_another_tab_goes_on_and_a_classmates_does_not_open(player, launch, course):
    first, second = player.start(), Player(player.visitor).start()
    classmate = Player(launch(course.students[1]))
    assert "That round is over" in classmate.send(first.form.action, **first.fields("yes")).text
    assert "Right." in first.choose("yes").text
    assert "Right." in second.choose("yes").text
    assert len(answers()) == 2


def test_a_question_that_is_withdrawn_or_changed_meanwhile_is_not_marked(player, editor, bank):
    excluded = player.start().stem
    decide(editor, "exclude", name_of(excluded))
    assert "your answer to it does not count" in player.choose("yes").text
    assert "Question 1 of 5" in player.text

    changed = player.stem
    category = next(each for each in bank.values() if name_of(changed) in each)
    category[name_of(changed)] = f"{changed} {{~yes =no}}"
    upload(editor, gift(**bank))
    decide(editor, "confirm", name_of(changed))
    assert "does not count" in player.choose("yes").text
    assert answers() == []
    assert not {excluded, changed} & set(player.finish())


def test_closing_a_category_ends_its_round_and_hides_its_keys(player, editor):
    stem = player.start(concept="Stacks").stem
    action = player.form.action
    player.choose("no")
    set_categories(editor, "close", "Stacks")
    assert stem not in player.open(action).text
    assert "0 of 1 right" in player.open(player.round_path).text
    assert stem not in player.text
    assert document(player.open("practice/mine").page).xpath("//button[contains(., 'Stacks')]") == []


@pytest.mark.parametrize("bank", [{"Numbers": {"sum": "What is 2 + 2? {#4}"}}])
def test_what_is_not_a_number_is_kept_and_is_no_try_and_giving_up_shows_the_answer(player):
    player.start().send(part0="8/2")
    assert "Type a number" in player.text
    assert player.form.fields["part0"] == "8/2"
    assert answers() == []
    assert "Right answer: 4" in player.send(give_up="", part0="4").text
    assert answers() == [("", 0)]


def test_a_reported_question_is_replaced_and_not_asked_again(player):
    stem = player.start().stem
    question = player.form.fields["question"]
    player.send(f"{player.round_path}/report?q=1", question=question, complaint="broken", comment="No <picture>")
    assert "Your teacher has your report" in player.text
    assert db.execute(select(QuestionReport.question_id, QuestionReport.comment)).all() == [
        (int(question), "No <picture>")
    ]
    assert stem not in player.finish() + player.start().finish()


def test_no_request_reaches_a_closed_question(player):
    secret = hosted("secret")
    for choice in ({"category": "3"}, {"category": "9" * 30}, {"concept": "Exam"}, {"mode": "category"}):
        assert player.start(**choice).form is None
        assert "Exam" not in player.text
    player.start()
    path = player.round_path
    player.send(question=secret.id, give_up="")
    player.send(f"{path}/report?q=1", question=secret.id, complaint="broken")
    assert secret.text not in player.text
    assert (answers(), db.scalar(select(QuestionReport))) == ([], None)


def test_export_and_erasure_cover_rounds_cards_and_goals(player, student):
    player.send("practice/mine/revision", day=db.scalar(select(func.date(Course.last_launch_at)))).choose("no")
    platform = db.get(Course, player.visitor.course_id).platform
    (exported,) = people.export(platform, str(student.id))
    assert {"practice_rounds", "practice_cards", "practice_goals"} <= exported["tables"].keys()
    assert json.dumps(exported, default=str)
    people.erase(platform, str(student.id), [])
    run_jobs()
    assert [db.scalar(select(each)) for each in (Round, Card, Goal)] == [None] * 3
