from html import escape

import pytest

from engines.questions.marking import mark
from lti_tool.core.question_banks.records import UNLISTED_BANK, Cause
from support.questions import PNG, elements, fraction, response, zipped


def text(html):
    return f'<material><mattext texttype="text/html">{escape(html)}</mattext></material>'


def metadata(**fields):
    rows = (elements(qtimetadatafield=elements(fieldlabel=name, fieldentry=value)) for name, value in fields.items())
    return elements(qtimetadata="".join(rows))


def choices(options, name="response1", label="", attributes=""):
    labels = "".join(f'<response_label ident="{each}" {attributes}>{text(each)}</response_label>' for each in options)
    return f'<response_lid ident="{name}">{text(label)}<render_choice>{labels}</render_choice></response_lid>'


def scores(*right, name="response1", more=""):
    tests = "".join(f'<varequal respident="{name}">{each}</varequal>' for each in right)
    return elements(respcondition=elements(conditionvar=tests + more, setvar=100))


def item(kind, responses="", scoring="", stem="Q", more="", ident="i", **fields):
    content = elements(
        itemmetadata=metadata(question_type=f"{kind}_question", **fields),
        presentation=text(stem) + responses,
        resprocessing=scoring,
    )
    return f'<item ident="{ident}" title="Question">{content}{more}</item>'


def document(tag, ident, title, content):
    holder = f'<{tag} ident="{ident}" title="{title}">{content}</{tag}>'
    return f'<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">{holder}</questestinterop>'


PAIRS = choices("abc", "response_1", "x") + choices("abc", "response_2", "y")
PAIRED = scores("a", name="response_1") + scores("b", name="response_2")
BLANKS = choices("ab", "response_x", "x") + choices("cd", "response_y", "y")
FILLED = scores("a", name="response_x") + scores("c", name="response_y")
CLOSE = 'scoring_algorithm="TextCloseEnough" answer_type="openEntry" levenshtein_distance="1"'
ROWS = '<answer_tolerance>5%</answer_tolerance><var_sets><var_set><var name="x">2.0</var><answer>4</answer></var_set>'


@pytest.mark.parametrize(
    ("xml", "marks"),
    [
        (
            item("multiple_answers", choices("abc"), scores("a", "b", more="<not><varequal>c</varequal></not>")),
            {("a+b",): 1, ("a",): 0.5, ("a+c",): 0},
        ),
        (item("short_answer", "", scores("One", "1")), {("one",): 1, ("1",): 1, ("on",): 0}),
        (item("numerical", "", scores(5, more=elements(vargte=4.5, varlte=5.5))), {("5.5",): 1, ("5.6",): 0}),
        (item("numerical", "", scores(8, more=elements(vargt=7.5, varlte=8.5))), {("7.5",): 0, ("7.6",): 1}),
        (item("matching", PAIRS, PAIRED), {("a", "c"): 0.5}),
        (item("matching", PAIRS, PAIRED, scoring_algorithm="DeepEquals"), {("a", "c"): 0}),
        (item("fill_in_multiple_blanks", BLANKS, FILLED, "[x] [y]"), {("B", "d"): 1, ("a", "e"): 0.5}),
        (item("multiple_dropdowns", BLANKS, FILLED, "[x] [y]"), {("b", "c"): 0.5}),
        (item("fill_in_multiple_blanks", choices(["rose"], "response_x", "", CLOSE), "", "[x]"), {("Roses",): 1}),
        (item("ordering", choices("abc"), scores(*"cab")), {("c+a+b",): 1, ("c+b+a",): 0}),
        (item("calculated", stem="Twice [x]", more=f"{ROWS}</var_sets>"), {("4.2",): 1, ("4.3",): 0}),
    ],
    ids=lambda each: "",
)
def test_each_type_is_marked_as_canvas_marks_it(read, xml, marks):
    (asked,) = read(document("assessment", "q", "Quiz", xml)).questions
    assert {given: fraction(asked, *given) for given in marks} == marks


@pytest.mark.parametrize("pattern", ["(", "((a{999}){999}){999}", "(?R)", "^b$"])
def test_a_regular_expression_that_can_not_be_used_is_named(read, pattern):
    xml = item(
        "fill_in_multiple_blanks", choices([pattern], "response_x", "a", 'scoring_algorithm="TextRegex"'), "", "[x]"
    )
    assert [each.cause for each in read(document("assessment", "q", "Quiz", xml)).broken] == [Cause.BAD_PATTERN]


def test_a_course_export_says_which_quizzes_use_a_bank_s_questions(read):
    def choice(stem, **more):
        feedback = f'<itemfeedback ident="b_fb"><flow_mat>{text("Not b.")}</flow_mat></itemfeedback>'
        return item("multiple_choice", choices("ab"), scores("a"), stem, feedback, **more)

    pictured = '<img src="%24IMS-CC-FILEBASE%24/Quiz%20Files/a.png?canvas_download=1"> first'
    draws = "".join(elements(selection=elements(sourcebank_ref=each)) for each in ("bank", "another"))
    bank = read(
        zipped(
            {
                "non_cc_assessments/bank.xml.qti": document(
                    "objectbank",
                    "bank",
                    "",
                    metadata(bank_title="Pool") + choice(pictured, ident="1") + choice("second"),
                ),
                "non_cc_assessments/try.xml.qti": document(
                    "assessment", "try", "Try", choice(pictured, assessment_question_identifierref="1") + item("essay")
                ),
                "try/assessment_qti.xml": document("assessment", "try", "Try", choice("a lesser copy")),
                "try/assessment_meta.xml": '<quiz identifier="try"><quiz_type>practice_quiz</quiz_type></quiz>',
                "non_cc_assessments/exam.xml.qti": document("assessment", "exam", "Exam", draws),
                "non_cc_assessments/cut.xml.qti": "<questestinterop><assessment>",
                "web_resources/Quiz Files/a.png": PNG,
            }
        )
    )
    first, second, copy = bank.questions
    assert [(each.name, each.category) for each in (first, copy)] == [("first", ("Pool",)), ("first", ("Try",))]
    assert (first.fingerprint, first.lms_id, bank.images[first.images[0]].content) == (copy.fingerprint, "1", PNG)
    assert {(each.title, each.graded): each.fingerprints for each in bank.quizzes} == {
        ("Exam", True): (first.fingerprint, second.fingerprint),
        ("Try", False): (first.fingerprint,),
    }
    assert (bank.left_out, [each.name for each in bank.broken]) == ({"essay": 1, UNLISTED_BANK: 1}, ["cut.xml.qti"])
    assert mark(first, 0, response(first, 0, "b")).parts[0].feedback == ("Not b.",)


@pytest.mark.parametrize(("last", "shuffled"), [("c", True), ("All of the above", False), ("A and B", False)])
def test_options_are_shuffled_unless_one_refers_to_the_others(read, last, shuffled):
    xml = item("multiple_choice", choices(["a", "b", last]), scores("a"))
    assert read(document("assessment", "q", "Quiz", xml)).questions[0].variants[0].parts[0].shuffle == shuffled
