import pytest

from engines.errors import UserError
from engines.practice.records import Problem
from lti_tool.core.spreadsheets import Overrides, Upload
from lti_tool.features.practice.files import read_log

DATES = ["2026-05-04 09:00", "2026-05-04 09:10", "2026-05-05 08:00"]


def read(*lines, **options):
    return read_log(Upload("log.csv", "\n".join(lines).encode()), **options)


def in_order(log):
    return [each.score for each in sorted(log, key=lambda each: each.time)]


@pytest.mark.parametrize(
    ("header", "others", "unit"),
    [
        ("date", DATES, ""),
        ("created", [each[:10] for each in DATES], " ms"),
        ("submit_time", ["1777885200", "1777885800", "1777968000"], ""),
        ("date", ["46146.375", "46146.38194", "46147.33333"], ""),
        ("date", ["2026-05-04", "2026-05-05", "2026-05-06"], ""),
        ("memory,run id", ["9,71", "9,72", "9,73"], ""),
        ("memory", ["9", "9", "9"], ""),
    ],
)
def test_a_run_time_is_not_the_time_of_the_try(header, others, unit):
    tries = zip((900, 40, 15), ("TLE", "WA", "AC"), others, strict=True)
    log = read(f"user,problem,time,result,{header}", *(f"a,p,{ms}{unit},{result},{rest}" for ms, result, rest in tries))
    assert in_order(log) == [0, 0, 1]
    assert not next(use.role for use in log.uses if use.heading == "time")


def test_run_times_show_by_peaking_at_the_limit():
    log = read("user,problem,time,result", *(f"a,p,{row}" for row in ["2,TLE", "0.3,WA", "2,TLE", "2,TLE", "0.1,AC"]))
    assert (in_order(log), "oldest first" in log.notices[0]) == ([0, 0, 0, 0, 1], True)


def test_a_number_that_orders_a_days_tries_is_still_the_time():
    log = read("student,problem,time,date,score", "a,p,2,2026-05-04,1", "a,p,1,2026-05-04,0", "a,q,3,2026-05-05,0")
    assert log.tries.time.tolist() == [2, 1, 3]


def test_the_date_and_the_clock_may_have_a_column_each():
    log = read("student,problem,date,time,score", "a,p,2026-05-04,10:30,1", "a,p,2026-05-04,9:00,0")
    assert in_order(log) == [0, 1]


def test_the_user_may_say_which_column_is_the_time():
    rows = ["user,problem,time,memory,result", "a,p,2,9,AC", "a,p,1,9,WA"]
    assert in_order(read(*rows, overrides=Overrides([("time", "C")]))) == [0, 1]


def test_it_asks_between_two_times():
    with pytest.raises(UserError, match='could be in column C "opened" or D "closed"'):
        read("user,problem,opened,closed,result", f"a,p,{DATES[0]},{DATES[1]},AC")


def test_the_verdict_is_the_column_that_holds_verdicts():
    log = read("user,problem,time,result,status", "a,p,1,done,WA: line 2", "a,p,2,done,Accepted")
    assert in_order(log) == [0, 1]


def test_numbered_verdicts_are_read_only_where_their_meaning_is_known():
    rows = [f"{n},p,a,{when},{code}" for n, (when, code) in enumerate(zip(DATES, (11, 0, 4), strict=True))]
    log = read("solution_id,problem_id,user_id,in_date,result", *rows)
    assert ([each[3:] for each in log], log.unjudged) == ([(0, True), (1, False)], 1)
    with pytest.raises(UserError, match="does not say how the try went"):
        read("id,problem_id,user_id,created,result", *rows)


def test_a_log_may_name_its_own_problems():
    log = read("order_id,user_id,problem_id,correct,skill", "8,a,late,1,sets", "3,a,early,0,", "9,b,early,1,maps")
    assert log.own_problems() == [Problem("early", tags=("maps",)), Problem("late", tags=("sets",))]


MOODLE = [
    "Nachname;Vorname;E-Mail-Adresse;Status;Begonnen;Beendet;Bewertung/6,00;F 1 /2,00;F 2 /4,00",
    "Roth;Mia;mia@example.org;Beendet;2026-05-04 09:00;2026-05-04 09:20;5,00;2,00;3,00",
    "Kaya;Can;can@example.org;In Bearbeitung;2026-05-04 09:05;-;-;-0,50;-",
    "Lang;Ute;ute@example.org;Beendet;2026-05-04 09:06;2026-05-04 09:30;-;-;Bewertung notwendig",
    "Gesamtdurchschnitt;;;;;;5,00;1,00;3,00",
]


def test_moodles_grades_give_a_try_for_each_marked_answer():
    log = read(*MOODLE)
    tries = [("mia@example.org", "F 1", 1), ("mia@example.org", "F 2", 0.75), ("can@example.org", "F 1", 0)]
    assert sorted((each.student, each.problem, each.score) for each in log) == sorted(tries)
    assert (log.unjudged, log.dated) == (1, True)
    assert "Mia Roth" in read(*MOODLE, match_by="name").students


def test_canvass_analysis_gives_a_try_for_each_answer_and_names_the_problems():
    header = "name,id,section_id,submitted,71: A prime?,2.0,72: A square?,1.0,73: Your mood?,0.0,score"
    log = read(header, f"Mia Roth,14,3,{DATES[0]},7,2.0,,,Fine,0,2", f"Can Kaya,15,3,{DATES[1]},8,0.0,9,1.0,Fine,0,1")
    assert [(each.student, each.problem, each.score) for each in log] == [
        ("14", "71", 1),
        ("15", "71", 0),
        ("15", "72", 1),
    ]
    assert log.own_problems() == [Problem("71", "A prime?"), Problem("72", "A square?")]


def test_a_judges_own_words_for_the_time_and_the_score_are_read():
    rows = ["u,e,1777885800,1777885801,1", "u,e,1777885200,1777885900,0.5"]
    assert in_order(read("user_id,exercise_id,spawn_ts,end_ts,correctness", *rows)) == [0.5, 1]
