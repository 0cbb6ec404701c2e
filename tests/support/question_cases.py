"""A question of every kind, with responses and the marks that Moodle gives them. tests/real_moodle checks those."""

from itertools import permutations, product

from engines.questions.marking import Reason
from support.questions import PNG, answer, dataset, elements, field, file, question, units

UNANSWERED, NOT_A_NUMBER = Reason.UNANSWERED, Reason.NOT_A_NUMBER
# By name: the question's XML, and each response's mark.
CASES = {}
# By name: more responses, for which only a real Moodle is asked.
MORE = {}

NUMBERS = (
    *("0", "-0", "+1500", "1500.", "1 500", "1.5e3", "1.5E+3", "1.5x10^3", "1.5*10**3", "1.5×10^3", "15e2", ".15e4"),
    *("1,500", "1,5", "1,500.0", "1,5,00", "3/2", "−1500", "1500 m", "1500m", "1.5 km", "1.5km", "1500 km", "1.5 m"),
    *("1500 M", "150000 cm", "m 1500", "km1.5", "1499", "1501", "1501.0001", "1490", "1e999", "e3", "--1", "1500e"),
    *("abc", "", " ", "1500 0", "1.500.0", "１５００", "0x5DC", "1500%", "*", "1_500", "inf", "nan"),
)


def case(name, kind, stem, *inside, marks, more=(), **settings):
    CASES[name] = question(kind, stem, *inside, name=name, **settings), {_fields(k): v for k, v in marks.items()}
    MORE[name] = [_fields(each) for each in more]


def _fields(given):
    return given if isinstance(given, tuple) else (given,)


def _answers(**percents):
    return [answer(text, percent) for text, percent in percents.items()]


case(
    "single",
    "multichoice",
    '<p>Is char(n) in O(n) :-) ?<img src="@@PLUGINFILE@@/a%20b.png"></p><pre>f(n)</pre>',
    *_answers(a=100, b=50, c=0, d=-25),
    answer("O(h)", 0),
    files=file("a b.png", PNG),
    shuffleanswers=1,
    marks={"a": 1, "b": 0.5, "c": 0, "d": -0.25, "": UNANSWERED},
)
case(
    "multiple",
    "multichoice",
    "Tick **these**: `a<b`",
    *_answers(a=33.33333, b=33.33333, c=33.33333, d=0, e=-50),
    single="false",
    text_format="markdown",
    marks={"a+b+c": 1, "a+b+c+d": 1, "a+b+e": 1 / 6, "a+e": 0, "": UNANSWERED},
    more=["+".join(each) for each in product(*(("", letter) for letter in "abcde"))],
)
case(
    "true or false",
    "truefalse",
    "One\nline < two",
    *_answers(true=0, false=100),
    text_format="plain_text",
    marks={"True": 0, "False": 1, "": UNANSWERED},
)
case(
    "short",
    "shortanswer",
    "Say_____now.\nPlease",
    *(answer(*each) for each in (("Straße", 100), ("half*", 50), ("halfway", 100), (r"a\*b", 25), ("café (1)", 100))),
    *(answer(*each) for each in (("*x*y*x", 10), ("0", 20), ("ΟΔΟΣ", 30), ("a  b", 40))),
    text_format="moodle_auto_format",
    marks={" STRAßE ": 1, "STRASSE": 0, "halfway": 0.5, "a*b": 0.25, "aab": 0, "cafe\u0301 (1)": 1, "": UNANSWERED},
    more=[
        "cafe (1)",
        "xyx",
        "xy",
        "axbycx",
        "xyxz",
        "0",
        "00",
        "οδος",
        "οδοσ",
        "a b",
        "a  b",
        "half",
        "*",
        "Straße\xa0",
    ],
)
case("cased", "shortanswer", "Symbol?", answer("Co"), answer("*", 0), usecase=1, marks={"Co": 1, "CO": 0})
_LENGTHS = answer("1500", tolerance=1), answer("1500", 50, tolerance=10), answer("*", 10, tolerance=0)
case(
    "number",
    "numerical",
    "How far?",
    *_LENGTHS,
    marks={
        "1501": 1,
        "1.5x10^3": 1,
        "1490": 0.5,
        "7": 0.1,
        "1,500": Reason.THOUSANDS_SEPARATOR,
        "1500 m": Reason.UNIT_NOT_WANTED,
        "3/2": NOT_A_NUMBER,
        "−1": NOT_A_NUMBER,
    },
    more=NUMBERS,
)
case("edge", "numerical", "Tenths?", answer("0.3", tolerance=0.1), marks={"0.2": 1, "0.4": 1, "0.40001": 0})
for name, grading, left, marks in (
    ("optional", 0, 0, {"1.5 km": 1, "1500": 1, "1500 km": 1}),
    ("of the mark", 1, 0, {"1.5 km": 1, "1490": 0.4, "1500 km": 0.8}),
    ("of the maximum", 2, 0, {"1490 m": 0.5, "1490": 0.3}),
    ("before", 1, 1, {"km 1.5": 1, "1500": 0.8}),
):
    rules = {"unitgradingtype": grading, "unitpenalty": 0.2, "showunits": 0, "unitsleft": left}
    case(f"unit {name}", "numerical", name, *_LENGTHS, units(m=1, km=0.001), **rules, marks=marks, more=NUMBERS)
case(
    "unit chosen",
    "numerical",
    "It is _____ long.",
    *_LENGTHS,
    units(m=1, km=0.001),
    elements(unitgradingtype=1, unitpenalty=0.5, showunits=2),
    marks={"1.5|km": 1, "1500|km": 0.5, "1500|": Reason.UNIT_NOT_CHOSEN, "1500 m|m": Reason.UNIT_NOT_WANTED},
)
case(
    "matching",
    "matching",
    '<span lang="de" class="multilang">Paare</span><span lang="en" class="multilang">Pairs</span>',
    *(
        field("subquestion", left, elements(answer=elements(text=right)))
        for left, right in (("<p>cat</p>", "pet"), ("dog", "pet"), ("cow", "farm"), ("", "wild"))
    ),
    shuffleanswers="false",
    marks={("pet", "pet", "farm"): 1, ("pet", "wild", "farm"): 2 / 3, ("pet", "", "farm"): UNANSWERED},
    more=product(("pet", "farm", "wild", ""), repeat=3),
)
for kind, tag in (("gapselect", "selectoption"), ("ddwtos", "dragbox")):
    case(
        kind,
        kind,
        "<p>The [[2]] sat on the[[3]], by a [[1]].</p>",
        *(
            elements(**{tag: elements(text=text, group=group)})
            for text, group in (("dog", 1), ("cat", 1), ("mat", 2), ("hat", 2))
        ),
        marks={("cat", "mat", "dog"): 1, ("dog", "mat", "cat"): 1 / 3, ("cat", "", "dog"): UNANSWERED},
        more=product(("cat", "dog", ""), ("mat", "hat"), ("cat", "dog")),
    )
case(
    "cloze",
    "cloze",
    r"<p>A {2:SA:=one~%50%on*#Close~%100%a\}b} b{:NM:=2.5:0.1~%25%3} c {1:MCS:x~=y~%-50%z}.</p>"
    "<p>Then {1:MRS:=p~=q~r} and {3:MCV:=u~v} or {1:MULTIRESPONSE_H:%60%s~%20%t~%-30%w~k} {1:SAC:=A&amp;B}</p>",
    marks={
        ("one", "2.6", "y", "p+q", "u", "s+t", "A&B"): 1,
        ("only", "3", "z", "p+q+r", "v", "s+w+k", "a&b"): 0.17,
        ("one", "x", "y", "p", "u", "s", "A"): NOT_A_NUMBER,
    },
    more=product(("a}b", ""), ("2.4", "2,5"), ("x", "z"), ("p+r", "q", ""), ("u",), ("t", "s+t+w"), ("A&B",)),
)
for grading, mark in {
    "ALL_OR_NOTHING": 0,
    "ABSOLUTE_POSITION": 0.2,
    "RELATIVE_NEXT_EXCLUDE_LAST": 0.5,
    "RELATIVE_NEXT_INCLUDE_LAST": 0.6,
    "RELATIVE_ONE_PREVIOUS_AND_NEXT": 0.5,
    "RELATIVE_ALL_PREVIOUS_AND_NEXT": 0.7,
    "LONGEST_ORDERED_SUBSET": 0.8,
    "LONGEST_CONTIGUOUS_SUBSET": 0.6,
    "RELATIVE_TO_CORRECT": 0.7,
}.items():
    case(
        grading,
        "ordering",
        f"Order by {grading}",
        *_answers(a=1, b=2, c=3, d=4, e=5),
        elements(selecttype="ALL", selectcount=2, gradingtype=grading, shownumcorrect=1),
        marks={"a+b+c+d+e": 1, "d+a+b+c+e": mark},
        more=["+".join(each) for each in permutations("abcde")],
    )


def _formula(text, percent=100, tolerance=0.01, kind=1):
    return answer(text, percent, tolerance=tolerance, tolerancetype=kind, correctanswerformat=1, correctanswerlength=2)


_VALUES = dataset(a=["-7.5"], b=["2.0"])
for name, kind, marks in (
    ("relative", 1, {"-16.5": 1, "-13.5": 1, "-13.4": 0}),
    ("absolute", 2, {"-15.1": 1, "-15.2": 0}),
    ("geometric", 3, {"-16.5": 1, "-13.5": 0}),
):
    stem = f"{name}: {{a}} times {{b}}, not {{={{a}}+{{b}}}}"
    more = [str(each / 20) for each in range(-340, -260)]
    case(name, "calculated", stem, _formula("{a}*{b}", 100, 0.1, kind), _VALUES, marks=marks, more=more)
for formula, value in {
    "{a} % {b}": -1,
    "round({a}) + round(1.005, 2) + round(2.5)": -3.99,
    "-{b} ** 2 ** -1 * -{b}": 2.828427,
    "{a} ** {b} - 10 / 4 / 5": 55.75,
    "{a} < 0 ? sqrt(-{a} * 30) : sqrt({a})": 15,
    "log(8, {b}) + LOG10(1e3) + fmod({a}, {b}) + max(1, {b}, 3) + pi()": 10.641593,
    "decbin(5) + bindec(11) + abs({a}) + floor({a}) + ceil(.5)": 104.5,
}.items():
    marks = {str(value): 1, str(value + 0.001): 0}
    case(f"formula {value}", "calculatedsimple", "{a} {b}", _formula(formula, 100, 1e-5, 2), _VALUES, marks=marks)
case(
    "calculated choice",
    "calculatedmulti",
    "{a} over {b}?",
    _formula("{={a}/{b}} m"),
    answer("{={a}*1000/7}", 0, tolerance=0, tolerancetype=1, correctanswerformat=2, correctanswerlength=3),
    answer("{={b}/30000}", 50, tolerance=0, tolerancetype=1, correctanswerformat=2, correctanswerlength=2),
    _VALUES,
    marks={"-3.75 m": 1, "-1070": 0, "6.7e-5": 0.5},
)

GIFT = r"""$CATEGORY: $course$/top/Week 1/In//Out

// [id:q1] [tag:loops] [tag:a\]b]
::choice::Is 1 \= 1\: {=yes#Good ~%50%maybe ~no#Think again ####It is.} today?

::ticks::[html]<p>Which?</p>{~%50%a ~%50%b ~%-100%c}

::truth::The sky is green.{F#Look up#Yes}

::word::Two and two make {=four =%50%4*} in all.

::range::When?{#=1..5 =%50%10:2 ~#No}

::pairs::[markdown]Match **them**.{=cat -> pet =cow -> farm = -> wild}

::order::Sort.{>3 ALL VERTICAL ABSOLUTE_POSITION SHOW none
a
b
c
}
"""
GIFT_MARKS = {
    "choice": {("yes",): 1, ("maybe",): 0.5, ("no",): 0},
    "ticks": {("a+b",): 1, ("a",): 0.5, ("a+b+c",): 0},
    "truth": {("False",): 1, ("True",): 0},
    "word": {("FOUR",): 1, ("4.0",): 0.5},
    "range": {("5",): 1, ("8",): 0.5, ("6",): 0},
    "order": {("a+b+c",): 1, ("a+c+b",): 1 / 3},
    "pairs": {("pet", "pet"): 0.5, ("wild", "wild"): 0},
}
AIKEN = "Is a < b & c?\nA. yes\nB) no\nANSWER: B\n"
