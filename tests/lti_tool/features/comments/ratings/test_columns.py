import csv
import io

import pytest

from engines.errors import UserError
from lti_tool.core.spreadsheets import Overrides, Upload
from lti_tool.features.comments.files import read_survey
from lti_tool.features.comments.survey_columns import UnclearColumns

WISHES = [f"The seminar in week {week} needed a break" for week in range(40)]


def read(columns, **options):
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=False)])
    return read_survey(Upload("survey.csv", text.getvalue().encode()), **options)


def counts(rating):
    return [(choice.label, choice.count) for choice in rating.choices]


def texts(found, question):
    return sorted(comment.text for comment in found.survey.comments if comment.target == question)


def test_a_form_with_only_ratings_is_read():
    agreed = ["Disagree", "Agree", "Agree", "Strongly agree", "Not applicable", "Agree", ""]
    found = read({"The notes were clear": agreed, "Overall": ["5", "4", "4", "2", "5", "4", "4"]})
    worded, numbered = found.ratings.questions
    assert (found.ids, found.ratings.responses) == ([], 7)
    assert counts(worded) == [("Strongly agree", 1), ("Agree", 3), ("Disagree", 1)]
    assert (worded.answered, worded.aside, worded.mean) == (5, 1, None)
    assert (counts(numbered), numbered.mean) == ([("5", 2), ("4", 4), ("3", 0), ("2", 1)], 4)


def test_a_form_whose_only_text_is_headed_comments_keeps_its_ratings():
    found = read({"How was it?": ["5 - Great", "4", "4", "1 - Poor", "4"], "Comments": WISHES})
    assert (len(found.ids), found.ratings.questions[0].mean) == (5, 3.6)


def test_what_a_form_notes_by_itself_is_no_rating():
    noted = {"Status": "00000080", "Progress": ["100"] * 7 + ["50"], "Finished": ["True"] * 7 + ["False"]}
    noted |= {"Channel": ["email", "link"] * 4, "Latitude": ["5.25", "7.5"] * 4, "Total points": "12312312"}
    tutors = {"Who taught you?": ["Noor Dijk", "Jo Okafor"] * 4}
    found = read({"No": "12345678", **noted, **tutors, "How clear was it?": "45454533", "One wish?": WISHES})
    assert [each.question for each in found.ratings.questions] == ["How clear was it?"]


def test_the_user_may_count_or_skip_a_column_but_never_count_names():
    columns = {"Campus": ["North", "South"] * 3, "Clear?": "454545", "Name": ["Noor Dijk"] * 6, "One wish?": WISHES}
    found = read(columns, overrides=Overrides([("rating", "A"), ("skip", "B")]))
    assert [counts(each) for each in found.ratings.questions] == [[("North", 3), ("South", 3)]]
    with pytest.raises(UserError, match="identifies people"):
        read(columns, overrides=Overrides([("rating", "C")]))


def test_no_count_is_kept_of_a_question_that_few_answered():
    (rating,) = read({"How was the trip?": ["5", "4", "1", "2", "", ""], "One wish?": WISHES}).ratings.questions
    assert (rating.answered, rating.choices, rating.mean) == (0, (), None)


def test_a_respondent_with_several_rows_is_counted_once():
    found = read({"respondent": "aabbcdde", "text": WISHES, "stars": "55114223"})
    assert (found.ratings.responses, found.ratings.questions[0].mean) == (5, 3)


def test_one_wild_number_neither_shows_nor_moves_the_summary():
    (rating,) = read({"How many hours?": [*map(str, range(1, 40)), "9000"]}).ratings.questions
    assert (rating.mean, rating.median, sum(each.count for each in rating.choices)) == (None, 20.5, 40)
    assert "9000" not in repr(rating)


@pytest.mark.parametrize("between", [", ", ";", "┋", "\n"])
def test_ticked_boxes_are_counted_and_only_what_was_typed_is_a_comment(between):
    labs, notes, question = "Labs, tutorials and trips", "The notes", "What did you like most?"
    typed = [f"Talking to guest number {number} was great" for number in range(8)]
    cells = [labs] * 8 + [notes] * 8 + [notes + between + labs] * 6 + [labs + between + each for each in typed[:4]]
    found = read({question: cells + typed[4:], "One wish?": WISHES})
    (rating,) = found.ratings.questions
    assert (counts(rating), rating.several, rating.rare) == ([(labs, 18), (notes, 14)], True, 8)
    assert texts(found, question) == typed


@pytest.mark.parametrize("marked", ["Other: {}", "Other (please specify): {}", "其他〖{}〗"])
def test_an_other_box_is_read_however_short_or_common(marked):
    typed, question = ["podcasts", "more trips", "the café", "quizzes", "a break", "maps"], "What should change?"
    found = read({question: ["The timetable"] * 4 + ["The room"] * 3 + [marked.format(each) for each in typed]})
    assert texts(found, question) == sorted(typed)
    assert counts(found.ratings.questions[0]) == [("The timetable", 4), ("The room", 3)]


def test_a_comma_inside_a_choice_splits_nothing():
    (rating,) = read({"Would you return?": ["Yes, definitely", "Yes, probably", "Yes", "No"] * 2}).ratings.questions
    assert (len(rating.choices), rating.several) == (4, False)


def test_choices_among_many_blanks_written_as_na_are_no_comments():
    reasons = ["It was at a bad time", "I did not know about it", "It was too far away", "I had no need of it"]
    rare = [f"I had reason number {number}" for number in range(3)]
    found = read({"q13": ["NA"] * 3000 + reasons * 8 + rare})
    assert texts(found, "q13") == rare


def test_moodles_analysis_gives_its_counts():
    top = ['"Monday, 2 March 2026, 10:15 AM"', "Submitted answers: 6", "Questions: 2", "Label,Question,Responses"]
    lines = [*top, ",Overall,Poor (1),Good (5),Average", ",,1,4,4.2", ",Pace,Slow,Fast", ",,2,4", ",,0.33,0.67"]
    grid = "\n".join(line + "," * (4 - line.rpartition('"')[2].count(",")) for line in lines)
    ratings = read_survey(Upload("analysis.csv", grid.encode())).ratings
    assert (ratings.responses, ratings.questions[0].mean) == (6, 4.2)
    assert list(map(counts, ratings.questions)) == [[("Poor", 1), ("Good", 4)], [("Slow", 2), ("Fast", 4)]]


NAMES = ["noor dijk", "sile okafor", "wanjiru kamau", "jo abernethy"]


@pytest.mark.parametrize("names", [NAMES, ["noor", "sile", "john", "mary"]])
def test_names_in_lower_case_never_pass_for_answers(names):
    assert texts(read({"Who did you work with?": names, "One wish?": WISHES}), "Who did you work with?") == []
    with pytest.raises(UnclearColumns, match="could hold names"):
        read({"Hoe heet je?": names, "One wish?": WISHES})


def test_under_an_open_question_only_what_looks_like_full_names_is_queried():
    with pytest.raises(UnclearColumns, match="could hold names"):
        read({"Feedback?": NAMES, "One wish?": WISHES})
    liked = ["group work", "guest lectures", "field trip", "lab sessions"]
    assert texts(read({"What did you like?": liked, "One wish?": WISHES}), "What did you like?") == sorted(liked)


def test_a_column_for_each_box_is_one_question_and_its_other_box_is_read_only_for_sentences(tmp_path):
    heads = "Which did you use? - Notes,Which did you use? - Office Hours,Which did you use? - Other (please specify)"
    lines = [
        f"{heads},What is your major? - Other - Text,What should change?",
        "Notes,,the old exam papers on the website,data science,The lectures are much too fast",
        "Notes,Office Hours,,marine biology and art,NA",
        "Notes,,,undeclared,Please record all of the lectures",
        "Notes,,,,NA",
        "Notes,,,,Marks came back far too late",
        ",,,,NA",
    ]
    (path := tmp_path / "survey.csv").write_text("\n".join(lines))
    found = read_survey(path)
    (used,) = found.ratings.questions
    assert (used.question, used.answered, used.several) == ("Which did you use?", 5, True)
    assert [(each.label, each.count) for each in used.choices] == [("Notes", 5), ("Office Hours", 1)]
    assert {each.text.split()[0] for each in found.survey.comments} == {"the", "The", "Please", "Marks"}


@pytest.mark.parametrize(
    "heading", ["What is your gender?", "3. How old are you?", "1、您的性别：", "¿Cuál es tu edad?"]
)
def test_gender_and_age_are_counted_only_on_request(heading):
    columns = {"Gender was handled well": list("54425444"), heading: ["Female", "Male"] * 4}
    assert [each.question for each in read(columns).ratings.questions] == ["Gender was handled well"]
    assert len(read(columns, overrides=Overrides([("rating", "B")])).ratings.questions) == 2
