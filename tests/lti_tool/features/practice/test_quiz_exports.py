import pytest

from engines.errors import UserError
from lti_tool.core.spreadsheets import Upload
from lti_tool.features.practice.files import read_log

GERMAN = 'Nachname,Vorname,E-Mail-Adresse,Status,Begonnen,Beendet,Dauer,"Bewertung/3,00"'
WHEN = "Beendet,4. März 2026  09:03,4. März 2026  09:15,12 Minuten"


def read(*lines):
    return read_log(Upload("quiz.csv", "\n".join(lines).encode()))


def tries(log):
    return [(each.student, each.problem, each.score) for each in log]


def test_responses_are_marked_by_the_right_answers_and_by_attempts_with_full_marks():
    log = read(
        f"{GERMAN},Antwort 1,Richtige Antwort 1,Antwort 2,Richtige Antwort 2,Antwort 3,Richtige Antwort 3",
        f'Roth,Mia,m@x.org,{WHEN},"3,00",Roma,Rom,"0,50",0.5,Ein Aufsatz,-',
        f'Kaya,Can,c@x.org,{WHEN},"1,00",roma,Rom,2,0.5,-,-',
        f'Berg,Ute,u@x.org,{WHEN},"0,00",Bern,Rom,-,0.5,-,-',
    )
    assert tries(log) == [
        ("m@x.org", "Q. 1", 1),
        ("m@x.org", "Q. 2", 1),
        ("c@x.org", "Q. 1", 1),
        ("c@x.org", "Q. 2", 0),
        ("u@x.org", "Q. 1", 0),
    ]
    assert "question 3 has no right answer" in log.notices[1]


@pytest.mark.parametrize(("headings", "cells"), [("", ""), (",Frage 1,Antwort 1", ",Hauptstadt?,Rom")])
def test_an_export_with_nothing_to_mark_by_says_what_to_download(headings, cells):
    with pytest.raises(UserError, match="Download the quiz's Grades report"):
        read(GERMAN + headings, f"Roth,Mia,m@x.org,{WHEN},2{cells}")


def test_new_quizzes_analysis():
    item = "ItemID,ItemType,{},EarnedPoints,Status"
    log = read(
        f"Name,ID,SISID,Submitted,{item.format('Sum?')},{item.format('Why?')},PointsPossible,OverallScore",
        "Mia Roth,71,s1,2026-03-04 09:15:00 UTC,8,choice,4,2.0,Graded,9,essay,Since,3.0,Graded,5.0,5.0",
        "Can Kaya,72,s2,2026-03-04 09:16:00 UTC,8,choice,5,0.5,Graded,9,essay,As,0.0,Not Graded,5.0,0.5",
    )
    assert (tries(log), log.unjudged, log.notices) == ([("71", "8", 1), ("71", "9", 1), ("72", "8", 0.25)], 1, [])


def test_a_tutors_log_with_its_own_headings():
    log = read(
        "Anon Student Id,Problem Name,Problem View,Step Start Time,First Transaction Time,Correct",
        "s1,area,1,,2026-03-04 09:15:00,FALSE",
        "s1,area,2,2026-03-04 09:16:00,2026-03-04 09:17:00,TRUE",
        "s1,area,3,2026-03-04 09:18:00,2026-03-04 09:19:00,NA",
    )
    assert (tries(log), log.unjudged) == ([("s1", "area", 0), ("s1", "area", 1)], 1)
