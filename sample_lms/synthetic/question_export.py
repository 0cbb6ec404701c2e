"""The sample course's question bank as Moodle exports it, with every kind of question that can be practised."""

import base64
from collections.abc import Iterable, Mapping
from html import escape

from sample_lms.school.quizzes import Question
from sample_lms.synthetic.question_bank import ESSAY, MISKEYED, TOPICS

CLOSED_CATEGORY = "Resit pool"
_CELLS = "".join(
    f'<rect x="{10 + 56 * at}" y="6" width="56" height="44" fill="#e9effc" stroke="#1f4fbf"/>'
    f'<text x="{38 + 56 * at}" y="35" font-size="20">{value}</text>'
    f'<text x="{38 + 56 * at}" y="70" font-size="14">{at}</text>'
    for at, value in enumerate((3, 8, 15, 21, 34, 42, 57))
)
_PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="412" height="78" viewBox="0 0 412 78">'
    f'<g font-family="sans-serif" text-anchor="middle">{_CELLS}</g></svg>'
)


def _text(tag: str, html: str, more: str = "") -> str:
    return f'<{tag} format="html"><text>{escape(html)}</text>{more}</{tag}>'


def _answer(text: str, percent: float = 0, feedback: str = "", more: str = "") -> str:
    return f'<answer fraction="{percent}"><text>{escape(text)}</text>{_text("feedback", feedback)}{more}</answer>'


def _question(kind: str, name: str, stem: str, *parts: str, feedback: str = "", files: str = "") -> str:
    texts = _text("questiontext", stem, files) + _text("generalfeedback", feedback)
    return f'<question type="{kind}"><name><text>{escape(name)}</text></name>{texts}{"".join(parts)}</question>'


def _choice(name: str, stem: str, *answers: str, single: bool = True, feedback: str = "", files: str = "") -> str:
    settings = f"<single>{str(single).lower()}</single><shuffleanswers>true</shuffleanswers>"
    return _question("multichoice", name, stem, settings, *answers, feedback=feedback, files=files)


def _code(*lines: str) -> str:
    return "<pre><code>{}</code></pre>".format(escape("\n".join(lines)))


def _true_or_false(name: str, stem: str, is_true: bool, feedback: str) -> str:
    answers = _answer("true", 100 * is_true), _answer("false", 100 * (not is_true))
    return _question("truefalse", name, stem, *answers, feedback=feedback)


def _matching(name: str, stem: str, pairs: Mapping[str, str]) -> str:
    rows = (
        _text("subquestion", item, f"<answer><text>{escape(match)}</text></answer>") for item, match in pairs.items()
    )
    return _question("matching", name, stem, "<shuffleanswers>true</shuffleanswers>", *rows)


def _dataset(name: str, *values: int) -> str:
    items = "".join(
        f"<dataset_item><number>{number}</number><value>{value}</value></dataset_item>"
        for number, value in enumerate(values, 1)
    )
    content = (
        f"<name><text>{name}</text></name><itemcount>{len(values)}</itemcount><dataset_items>{items}</dataset_items>"
    )
    return f"<dataset_definition>{content}</dataset_definition>"


def from_quiz(question: Question) -> str:
    """The same question as the sample quizzes ask."""
    stem = f"<p>{escape(question.text)}</p>"
    if not question.choices:
        return _question("essay", question.text[:40], stem)
    answers = (_answer(escape(choice), 100 * (not place)) for place, choice in enumerate(question.choices))
    return _choice(question.text[:40], stem, *answers)


def moodle_xml(categories: Mapping[str, Iterable[str]]) -> bytes:
    entries = (
        f'<question type="category"><category><text>$course$/top/{escape(name)}</text></category></question>'
        + "".join(questions)
        for name, questions in categories.items()
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>{"".join(entries)}</quiz>'.encode()


def _loops() -> list[str]:
    return [
        _choice(
            "Running total",
            "<p>What does this print?</p>"
            + _code("total = 0", "for i in range(1, 4):", "    total += i", "print(total)"),
            _answer("6", 100, "It adds 1, 2 and 3."),
            _answer("10", 0, "<code>range(1, 4)</code> stops before 4."),
            _answer("3", 0, "That is the last value of <code>i</code>, and not the total."),
        ),
        _question(
            "calculated",
            "Nested passes",
            "<p>A loop of {a} passes is inside a loop of {b} passes. How many times does the inner body run?</p>",
            _answer("{a}*{b}", 100, "", "<tolerance>0</tolerance><tolerancetype>2</tolerancetype>"),
            f"<dataset_definitions>{_dataset('a', 5, 7, 9, 6)}{_dataset('b', 4, 3, 8, 11)}</dataset_definitions>",
            feedback="<p>The inner loop runs in full for each pass of the outer one.</p>",
        ),
        _question(
            "gapselect",
            "Leaving a loop",
            "<p>In a loop, [[1]] leaves it at once, and [[2]] goes on to its next pass.</p>",
            *(
                f"<selectoption><text>{word}</text><group>1</group></selectoption>"
                for word in ("break", "continue", "pass")
            ),
        ),
        _true_or_false(
            "No pass at all",
            "<p>The body of a <code>while</code> loop always runs at least once.</p>",
            False,
            "<p>The condition is tested first, so the body may never run.</p>",
        ),
    ]


def _recursion() -> list[str]:
    return [
        _question(
            "numerical",
            "A recurrence",
            r"<p>Let \(f(0) = 1\) and \(f(n) = 2f(n - 1) + 1\). What is \(f(3)\)?</p>",
            _answer("15", 100, "", "<tolerance>0</tolerance>"),
            _answer("7", 0, r"That is \(f(2)\): go one step further.", "<tolerance>0</tolerance>"),
            feedback=r"<p>In general, \[f(n) = \sum_{k=0}^{n} 2^k = 2^{n+1} - 1.\]</p>",
        ),
        _question(
            "shortanswer",
            "Where it stops",
            "<p>What is the name for the case in which a recursive function does not call itself?</p>",
            "<usecase>0</usecase>",
            _answer("base case", 100),
            _answer("*base*", 100),
        ),
        _question(
            "cloze",
            "Factorial",
            "<p>A recursive factorial gives {1:NUMERICAL:=1} when n is 0. Otherwise it gives n times the factorial of "
            "{1:MULTICHOICE:n + 1~=n - 1~n / 2}.</p>",
        ),
    ]


def _searching() -> list[str]:
    picture = base64.b64encode(_PICTURE.encode()).decode()
    return [
        _choice(
            "Second look",
            "<p>Binary search looks for 42 in this list. Which item does it look at first?</p>"
            '<p><img src="@@PLUGINFILE@@/list.svg" alt="The list 3, 8, 15, 21, 34, 42, 57"></p>',
            _answer("21", 100, "It starts in the middle."),
            _answer("3", 0, "That is where a linear search starts."),
            _answer("42", 0, "It gets there in its second step."),
            files=f'<file name="list.svg" path="/" encoding="base64">{picture}</file>',
        ),
        _question(
            "ordering",
            "Steps of binary search",
            "<p>Put one step of binary search in order.</p>",
            "<selecttype>ALL</selecttype><gradingtype>ABSOLUTE_POSITION</gradingtype>",
            _answer("Find the middle of the range", 1),
            _answer("Compare its item with the target", 2),
            _answer("Drop the half that can't hold the target", 3),
        ),
    ]


def _sorting() -> list[str]:
    return [
        _choice(
            "Quadratic sorts",
            r"<p>Which of these take \(O(n^2)\) steps in the worst case?</p>",
            _answer("Selection sort", 50),
            _answer("Insertion sort", 50),
            _answer("Merge sort", -100, r"It always takes \(O(n \log n)\)."),
            single=False,
        ),
        _matching(
            "What each sort does",
            "<p>Match each sorting algorithm to its idea.</p>",
            {
                "Selection sort": "Picks the smallest item left",
                "Insertion sort": "Slides each item into place",
                "Merge sort": "Joins two sorted halves",
            },
        ),
    ]


def sample_export() -> bytes:
    """One question on loops is also in the mid-term test, and another has a wrong key."""

    def quizzed(topic: str) -> list[str]:
        return list(map(from_quiz, TOPICS[topic]))

    resit = Question("Which search still works on a list that is not sorted?", ("Linear", "Binary", "Neither"))
    return moodle_xml(
        {
            "Loops": [*_loops(), *quizzed("loops")[:2], from_quiz(MISKEYED)],
            "Functions": quizzed("functions"),
            "Recursion": [*quizzed("recursion"), *_recursion(), from_quiz(ESSAY)],
            "Searching": [*quizzed("searching"), *_searching()],
            "Sorting": [*quizzed("sorting"), *_sorting()],
            CLOSED_CATEGORY: [from_quiz(resit)],
        }
    )
