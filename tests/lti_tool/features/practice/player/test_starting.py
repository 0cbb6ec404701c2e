from datetime import timedelta

import pytest
from sqlalchemy import event

from lti_tool.core.database import engine, now
from sample_lms.synthetic.question_export import from_quiz, moodle_xml
from support.installation import on_both_databases, run_jobs
from support.player import Player
from support.practice import mark_for_practice, offers, progress, quiz_named, sit
from support.question_bank import set_categories, upload
from support.sample_lms import document


def value_of(player, label):
    return document(player.page).xpath(
        "//*[normalize-space() = $label]/@value | //label[. = $label]/input/@value", label=label
    )[0]


def test_a_student_plays_and_sees_progress_before_any_job_has_run(editor, launch, student):
    player = Player(launch(student)).open("practice/mine")
    assert "Practise now" in player.text
    player.start(category=value_of(player, "Queues"))
    assert sorted(player.finish()) == [f"Queue question {n}?" for n in range(3)]
    assert "You solved 3 new questions" in player.text
    run_jobs()
    assert "Strong 3 of 3 right in this round" in player.open(player.round_path).text


@on_both_databases
def test_the_widget_counts_an_answer_at_once_in_three_queries(player):
    player.start().choose("no")
    queries = []
    event.listen(engine(), "before_cursor_execute", lambda *query: queries.append(query))
    assert "0 of 1 solved" in player.open("practice/mine").text
    assert len(queries) <= 3


def test_a_miss_is_followed_up_in_its_topic_and_retrying_it_shows_what_improved(player):
    missed = player.start().stem
    assert player.choose("no").stem.split()[0] == missed.split()[0]
    assert "Another on the same topic" in player.text
    player.finish()
    assert any("2 of 3 solved" in each for each in progress(player.open("practice/mine").page))

    assert player.start(mode="missed").finish() == [missed]
    assert "You put right 1 question that you had missed" in player.text
    assert "Up from 65% to 78%" in player.text
    before_fit = progress(player.open("practice/mine").page)
    player.visitor.post("practice/mine/update")
    run_jobs()
    for shown in (before_fit, progress(player.open("practice/mine").page)):
        assert ["3 of 3 solved" in each for each in shown] == [True, True]
    assert "no missed question" in player.start(mode="missed").text


def test_missed_questions_come_back_first_and_solved_ones_when_they_fade(player, clock, launch, student):
    stems = player.start().finish(lambda stem: "no" if stem == "Queue question 1?" else "yes")
    clock.move(minutes=11)
    assert player.start().finish() == ["Queue question 1?"]
    assert "extra practice" in player.start().text
    clock.move(days=3)
    later = Player(launch(student))
    assert "6 questions are due for review" in later.open("practice/mine").text
    assert "Do you still know it?" in later.start().text
    assert sorted(later.finish()) == sorted(stems)


def test_revision_covers_the_chosen_categories_and_counts_what_will_be_known_on_the_day(player):
    stacks = value_of(player.open("practice/mine/revision"), "Stacks")
    soon, distant = (now().date() + timedelta(days) for days in (2, 90))
    stems = player.send("practice/mine/revision", day=soon.isoformat(), category=stacks).finish()
    assert sorted(stems) == [f"Stack question {n}?" for n in range(3)]
    assert "3 of 3 questions" in player.text

    player.send("practice/mine/revision", day=distant.isoformat())
    assert "0 of 6 questions. You have solved 3 more" in player.open("practice/mine/revision").text
    for day in ("", "soon", "2001-01-01", "9999-12-31"):
        assert player.visitor.post("practice/mine/revision", day=day).status_code == 400
    assert "Revise for a date" in player.send("practice/mine/revision/end").text


def test_the_widget_takes_three_queries(player):
    queries = []
    event.listen(engine(), "before_cursor_execute", lambda *query: queries.append(query))
    assert "Practise one topic" in player.open("practice/mine").text
    assert len(queries) == 3


@on_both_databases
@pytest.mark.parametrize("released", [True, False])
def test_a_quizs_hosted_questions_are_asked_in_place_and_its_misses_count_once_released(
    teacher, school, course, launch, student, released
):
    quiz = quiz_named(course, "sorting")
    sit(school, quiz, student, right=False, days_ago=3)
    mark_for_practice(teacher, quiz)
    questions = [slot[0] for slot in quiz.slots]
    upload(teacher, moodle_xml({"Sorting": map(from_quiz, questions)}), "bank.xml")
    set_categories(teacher, "open", "Sorting")
    player = Player(launch(student))
    run_jobs()
    if not released:
        quiz.visible = False
        player.visitor.post("practice/mine/update")
        assert "Retry what I missed" not in player.open("practice/mine").text
        run_jobs()
    assert offers(player.open("practice/mine").page) == []
    assert (f"Retry what I missed {len(questions)} questions" in player.text) == released
    assert ("You missed this last time" in player.start().text) == released
