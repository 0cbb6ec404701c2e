import pytest

from engines.errors import UserError
from lti_tool.core.spreadsheets import Overrides, UnclearColumns, Upload
from lti_tool.features.comments.files import read_survey

ANSWERS = ["Too fast,4,Yes", "Q&amp;A was short,4,Yes", ",2,No", "Fine,5,No"]
QUESTIONS = "Comments,(rate) Rate it,Again?"
MOODLE_ANONYMOUS = [f"Response number,{QUESTIONS}", *(f"{n},{row}" for n, row in enumerate(ANSWERS, 1))]
MOODLE_TRANSLATED = [f"Antwort Nr.,{QUESTIONS}", *MOODLE_ANONYMOUS[1:]]
MOODLE_NAMED = [
    f"Nom complet,Groupes,Adresse de courriel,Date,{QUESTIONS}",
    *(f'Student {n},Lab A,s{n}@example.org,"lundi 2 mars 2026, 10:1{n}",{row}' for n, row in enumerate(ANSWERS)),
]
CANVAS = [
    "name,id,section,section_id,submitted,attempt,31: Comments,0.0,32: Pace?,0.0,n correct,n incorrect,score",
    'Student 1,71,Lab A,4,2026-03-02 10:15:00 UTC,1,"Recursion,\nmostly",0,Too fast,0,1,1,0.0',
    "Student 2,72,Lab B,5,2026-03-02 10:16:00 UTC,1,,,Fine,0,1,1,0.0",
]


def file(*lines):
    return Upload("survey.csv", "\n".join(lines).encode())


def said(read):
    return sorted((comment.target, comment.text) for comment in read.survey.comments)


@pytest.mark.parametrize("lines", [MOODLE_ANONYMOUS, MOODLE_TRANSLATED, MOODLE_NAMED])
def test_moodles_export_gives_its_free_text_answers_and_nothing_about_who_or_when(lines):
    read = read_survey(file(*lines))
    assert said(read) == [("Comments", "Fine"), ("Comments", "Q&A was short"), ("Comments", "Too fast")]
    assert [use.heading for use in read.uses if use.role == "text"] == ["Comments"]
    reordered = read_survey(file("Course feedback", "", lines[0], *reversed(lines[1:])))
    assert repr(read.survey) == repr(reordered.survey) == repr(read_survey(file(*MOODLE_ANONYMOUS)).survey)


def test_canvass_export_keeps_a_responses_answers_together():
    read = read_survey(file(*CANVAS))
    assert said(read) == [("Comments", "Recursion,\nmostly"), ("Pace?", "Fine"), ("Pace?", "Too fast")]
    by_text = {comment.text: comment.respondent for comment in read.survey.comments}
    assert by_text["Too fast"] == by_text["Recursion,\nmostly"] != by_text["Fine"]
    assert not any(private in repr(read.survey) for private in ("Student", "Lab", "2026"))


@pytest.mark.parametrize("between", ["\n", "   "], ids=["Moodle 5", "Moodle 4"])
def test_choices_times_and_names_are_not_taken_for_comments(between):
    ticked = ["Book", f"Book{between}Forum", f"Forum{between}Videos", "Videos", f"Book{between}Videos"] * 2
    rows = [
        f'S{n},Lab A,"Monday, 2 March 2026, 10:1{n} AM",Text {n},"{boxes}",{["Agree", "Disagree"][n % 2]},'
        f'{"Agree" if n else "Disagree"},"Monday, 2 March 2026, 10:1{n} AM",Pupil {n},p{n}@example.org'
        for n, boxes in enumerate(ticked)
    ]
    header = "User full name,Groups,Date,Text,Used,Clear?,Fair?,When,Your name (optional),May we write?"
    read = read_survey(file(header, *rows))
    assert said(read) == [("Text", f"Text {n}") for n in range(10)]


def test_a_question_called_text_does_not_hide_the_others():
    assert said(read_survey(file("Response number,Text,Why?", "1,a,b"))) == [("Text", "a"), ("Why?", "b")]


def test_what_a_student_typed_is_not_taken_for_html():
    escaped = "Why &lt;b&gt;List&lt;T&gt;&lt;/b&gt; and &amp;lt;?"
    typed = "Why <b>List<T></b> and &lt;?"
    assert said(read_survey(file("Response number,Q", f'1,"\'= {escaped}"'))) == [("Q", f"= {typed}")]
    assert said(read_survey(file("section,submitted,7: Q,0.0,score", f"A,now,{typed},0,0"))) == [("Q", typed)]


def test_a_few_answers_with_many_lines_and_semicolons_keep_their_commas():
    read = read_survey(file("Nummer der Antwort,Q", '4,"a;b\nc;d\ne;f\ng;h"', "9,i"))
    assert said(read) == [("Q", "a;b\nc;d\ne;f\ng;h"), ("Q", "i")]


def test_moodles_analysis_gives_its_free_text_answers():
    top = ['"Monday, 2 March 2026, 10:15 AM"', "Submitted answers: 2", "Questions: 3", "", "Label,Question,Responses"]
    blocks = [
        "q1,Why?,Too <b>fast</b>",
        ",,Q&A",
        "",
        ",Pace,Slow,Fast",
        ",,1,1",
        ",,0.5,0.5",
        ",Hours,Average",
        ",,2.5",
    ]
    read = read_survey(file(*(line + "," * (3 - line.count(",")) for line in top + blocks)))
    assert said(read) == [("(q1) Why?", "Q&A"), ("(q1) Why?", "Too <b>fast</b>")]


@pytest.mark.parametrize(
    "lines",
    [
        [
            "\ufeffsection;section_id;submitted;31: Why?;;32: Upload;1,5;n correct;n incorrect;score",
            "Lab A;4;2026-03-02 10:15:00 UTC;Too fast;;Student One.pdf;0;1;1;0",
        ],
        [
            "Name,ID,SectionNames,Submitted,ItemID,ItemType,Why?,EarnedPoints,Status,NumberOfCorrect",
            "Student One,71,Lab A,2026-03-02 10:15:00 UTC,9,essay,<p>Too fast</p>,0,Graded,0",
        ],
    ],
    ids=["anonymous", "New Quizzes"],
)
def test_canvass_other_layouts(lines):
    assert said(read_survey(file(*lines))) == [("Why?", "Too fast")]


def test_one_different_answer_keeps_a_repetitive_question():
    rows = [f"{n},none,comment {n}" for n in range(1, 30)]
    assert ("Else?", "Help me") in said(read_survey(file("Response number,Else?,Why?", *rows, "30,Help me,x")))


def test_a_plain_table_keeps_its_rows_and_numbers_them_if_need_be():
    read = read_survey(file("id,Comment,name", "1,Too fast,A", "2,,B"))
    assert (read.ids, said(read)) == (["1", "2"], [("", ""), ("", "Too fast")])
    assert read_survey(file("text", "a", "b")).ids == ["1", "2"]


def test_only_a_column_that_is_html_throughout_is_read_as_html():
    typed = ["When is <span> closed by </span>?", "x<y and y>z", "Is &gt; needed?", "<p>Only this one</p>"]
    assert texts(read_survey(file("text", *typed))) == typed
    edited = file("text", "<p>Too <b>fast</b></p><script>x()</script><p>&lt;3</p>", "<p>Fine</p>")
    assert texts(read_survey(edited)) == ["Too fast\n<3", "Fine"]
    assert texts(read_survey(edited, is_html=False))[1] == "<p>Fine</p>"
    assert texts(read_survey(file("text", "Q&amp;A<br>was short"), is_html=True)) == ["Q&A\nwas short"]


def test_labels_attach_by_id_and_text_and_the_rest_are_examples():
    comments = file("id,text,junk", "1,Too fast,1", "2,Fine,1")
    labelled = file("id,text,junk,urgent", "1,Too fast,no,", "2,From last year,1,0")
    survey = read_survey(comments, labelled, own_labels=False).survey
    assert [comment.labels for comment in survey.comments] == [{"junk": False}, {}]
    assert [example.labels for example in survey.examples] == [{"junk": True, "urgent": False}]


def test_labels_attach_after_a_spreadsheet_has_dropped_the_zeros():
    survey = read_survey(file("id,text", "007,Fine"), file("id,text,junk", "7,Fine,1")).survey
    assert ([comment.labels for comment in survey.comments], survey.examples) == ([{"junk": True}], [])


def test_respondents_keep_their_numeric_columns():
    respondents = file("respondent;name;year", "007;A;1,5")
    assert read_survey(file("text,respondent", "a,007"), None, respondents).survey.respondents == {"007": [1.5]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([file("name,score", "a,1")], "no column named text, and no other"),
        ([file("text")], "holds no comments"),
        ([file("id,text", "1," + "a" * 200_001)], "row 2.*longer than 200,000"),
        ([file("text", "a"), file("text", "b")], "no label column"),
        ([file("text", "a"), file("text,junk", "b,maybe")], "row 2: junk"),
        ([file("text,respondent", "a,1"), None, file("respondent,year", "2,1")], "ids match"),
        ([file("text,respondent", "a,1"), None, file("respondent,name", "1,A")], "no column of numbers"),
    ],
)
def test_bad_files_are_explained(files, message):
    with pytest.raises(UserError, match=message):
        read_survey(*files)


PLEA = "I feel hopeless and cannot go on, please contact me"


def texts(read):
    return [comment.text for comment in read.survey.comments]


def test_a_plea_that_one_student_pasted_twice_is_no_choice_from_a_list():
    rows = [f"{n},Lab {n} was good,{('No', 'None')[n % 2]},Nothing" for n in range(1, 30)]
    read = read_survey(file("Response number,Good?,Problems?,Else?", *rows, f'30,ok,"{PLEA}","{PLEA}"'))
    assert texts(read).count(PLEA) == 2


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Anything else?", "I am blind and my screen reader cannot read exam.pdf"),
        ("Anything else?", "My exam on 5 May 2026 clashes with surgery at 10:15"),
        ("Groups (any problems with yours?)", PLEA),
    ],
)
def test_a_lone_answer_is_not_taken_for_a_name_a_time_or_a_file(question, answer):
    assert answer in texts(read_survey(file(f"Response number,Why?,{question}", "1,a,", f'2,b,"{answer}"')))


def test_an_answer_above_a_number_is_no_heading_in_the_analysis():
    top = ['"Monday, 2 March 2026, 10:15 AM",,', "Submitted answers: 2,,", "Questions: 1,,", "Label,Question,Responses"]
    assert PLEA in texts(read_survey(file(*top, f',Problems?,"{PLEA}"', ",,0")))


def test_the_analysis_gives_away_no_time_of_answering():
    top = ['"Monday, 2 March 2026, 10:15 AM",,', "Submitted answers: 1,,", "Questions: 2,,", "Label,Question,Responses"]
    assert texts(read_survey(file(*top, ",Why?,Too fast", ',When,"Monday, 2 March 2026, 9:05 AM"'))) == ["Too fast"]


def test_a_table_that_could_be_an_export_loses_no_question_and_gains_no_name():
    read = read_survey(file("Nummer der Antwort,Text,Sonst?", f'1,gut,"{PLEA}"', "2,ok,nein"))
    assert sorted(texts(read)) == [PLEA, "gut", "nein", "ok"]
    read = read_survey(file("Participant,Comment,Tutor", "11,too fast,Dr A", "25,good,Dr B"))
    assert sorted(texts(read)) == ["good", "too fast"]


WRITTEN = ["The seminar room has no windows.", "We never got the model answers", "Start the project sooner, please"]
TIMES = ["2026-05-04 09:00:00", "2026-05-04 09:30:00", "2026-05-05 11:00:00"]


def form(*header, columns):
    return file(*header, *(",".join(f'"{cell}"' for cell in row) for row in zip(*columns, strict=True)))


@pytest.mark.parametrize("ticked", ["Comments", "Text", "Review"])
@pytest.mark.parametrize("first", [TIMES, ["4", "5", "3"]])
def test_an_answer_is_never_the_header(ticked, first):
    read = read_survey(form("First,Most useful,One wish?", columns=[first, ["Slides", ticked, "Slides"], WRITTEN]))
    assert said(read) == sorted(("One wish?", each) for each in WRITTEN)


def test_a_comments_column_hides_no_other_question():
    read = read_survey(form("Sent,One wish,Comments", columns=[TIMES, WRITTEN, ["", "Cheers", ""]]))
    assert sorted(texts(read)) == sorted([*WRITTEN, "Cheers"])


@pytest.mark.parametrize(
    "header",
    [
        ["EndDate,Q7", "End Date,One wish?", '"{""ImportId"":""endDate""}","{""ImportId"":""QID7""}"'],
        ["V1,Q7", "Enddatum,One wish?"],
        ["Spring survey", "", "Sent,One wish?"],
    ],
)
def test_a_header_may_take_several_rows(header):
    assert said(read_survey(form(*header, columns=[TIMES, WRITTEN]))) == sorted(("One wish?", each) for each in WRITTEN)


def test_a_question_may_span_columns():
    header = "Sent,Tell us about,", ",the room,the rest"
    read = read_survey(form(*header, columns=[TIMES, WRITTEN, WRITTEN]))
    assert {target for target, _ in said(read)} == {"Tell us about - the room", "Tell us about - the rest"}


@pytest.mark.parametrize("heading", ["Q1", "Kto", "Your name, if you would like a reply"])
@pytest.mark.parametrize(
    "who",
    [
        ["Noor van Dijk", "O'Neill, Síle", "J. P. Okafor"],
        ["noor dijk", "sile neill", "jo okafor"],
        ["Ирина Орлова", "Олег Ким", "Анна Белых"],
        ["周小雨", "林涛", "高明远"],
        ["ليلى حسن", "عمر خالد", "سارة علي"],
        ["Noor Dijk (s1234)", "Jo Okafor 5521", "Li Na"],
        ["n@example.org", "none", "Jo <jo@example.org>"],
        ["198.51.100.7", "2001:db8:0:1:2:3:4:5", "198.51.100.9"],
        ["+44 7700 900123", "07700 900456", "07700900789"],
        ["ab123", "cd456", "ef789"],
    ],
)
def test_who_answered_is_not_read_however_it_is_headed(heading, who):
    read = read_survey(form(f'"{heading}",One wish?', columns=[who, WRITTEN]))
    assert sorted(texts(read)) == sorted(WRITTEN)
    assert not any(each in repr(read) for each in who)


def test_it_asks_when_the_heading_says_comments_and_the_cells_say_names():
    unclear = form("One wish?,Feedback", columns=[WRITTEN, ["Noor Dijk", "Field Trip", "Jo Okafor"]])
    with pytest.raises(UnclearColumns, match='B "Feedback" could hold names or short answers'):
        read_survey(unclear)
    assert len(read_survey(unclear, overrides=Overrides([("text", "B")])).ids) == 6
    assert len(read_survey(unclear, overrides=Overrides([("skip", "feedback")])).ids) == 3


def test_the_user_may_name_the_columns_the_header_and_the_encoding():
    data = "a,b,c\nKey,Über,Words\n07,Café,Trop tôt\n".encode("cp850")
    said_so = Overrides([("id", "Key"), ("target", "über"), ("text", "C")], "cp850", (2, 2))
    read = read_survey(Upload("survey.csv", data), overrides=said_so)
    assert (read.ids, said(read)) == (["07"], [("Café", "Trop tôt")])


@pytest.mark.parametrize(
    ("said_so", "message"),
    [
        (Overrides([("text", "Z")]), 'no column "Z"'),
        (Overrides([("prose", "A")]), "Choose from text"),
        (Overrides(encoding="nonesuch"), "no encoding"),
        (Overrides(encoding="ascii"), "not in the encoding"),
        (Overrides(header=(9, 9)), "no header there"),
    ],
)
def test_a_wrong_override_is_explained(said_so, message):
    with pytest.raises(UserError, match=message):
        read_survey(file("text", "Café"), overrides=said_so)


def test_one_column_of_answers_keeps_its_commas_and_its_first_rows():
    answers = ["Slower, please", "Feedback", "More labs, fewer talks"]
    assert sorted(texts(read_survey(file("One wish?", *answers)))) == sorted(answers)


def test_a_second_header_row_of_labels_is_neither_the_header_nor_an_answer():
    rows = [
        f"{90210 + n},{('Online', 'On site')[n % 2]},{('Year 1', 'Year 2')[n % 2]},Week {n} was rushed"
        for n in range(12)
    ]
    read = read_survey(file("Key,Where?,Which year?,One wish?", ",Response,Response,Response", *rows))
    assert said(read) == sorted(("One wish?", f"Week {n} was rushed") for n in range(12))


def test_a_question_about_e_mail_asks_for_no_address():
    answers = ["too many reminders", "very slow replies", "all fine"]
    read = read_survey(form("How was contact by e-mail?,One wish?", columns=[answers, WRITTEN]))
    assert sorted(texts(read)) == sorted([*answers, *WRITTEN])


def test_names_typed_with_and_without_capitals_are_not_read_under_a_question():
    read = read_survey(form("Hoe heet je?,One wish?", columns=[["noor", "Jo", "Mia Roth"], WRITTEN]))
    assert sorted(texts(read)) == sorted(WRITTEN)


def test_sentences_that_repeat_under_an_open_question_are_read():
    same = ["We need a break in the middle", "Put the slides up the day before"] * 30
    assert set(same) <= set(texts(read_survey(form("What would you improve?,One wish?", columns=[same, WRITTEN * 20]))))


def test_commas_typed_into_the_headings_do_not_shift_them():
    rows = [f"2026-03-0{n} 10:00,Yes,The room was cold on day {n}." for n in range(1, 6)]
    read = read_survey(file("Time,If it moved online, would you come?,Any comments?", *rows, ""))
    assert {target for target, _ in said(read)} == {"Any comments?"}


def test_a_list_of_products_is_not_a_list_of_names():
    others = ["Rust", "Java", "Go", "Ruby", "Swift", "Kotlin", "Scala", "Perl", "Julia", "Lua", "Dart", "Elm"]
    rows = [f'{n},"Python, {other}, Tool{"abcdefghijkl"[n]}"' for n, other in enumerate(others)]
    assert len(said(read_survey(file("No,Which languages do you use?", *rows)))) == len(others)
