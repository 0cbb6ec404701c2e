"""Our marks and keys against those of Moodle's own question engine, which is run from the command line."""

import json
import os

import pytest

from engines.questions.marking import Reason
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.lms.moodle.questions import read_question
from support.question_cases import AIKEN, CASES, GIFT, GIFT_MARKS, MORE
from support.questions import fraction, quiz
from support.real_moodle import run_php


def ask_moodle(folder, text_format, text, responses):
    bank, request, reply = (folder / name for name in ("bank", "request", "reply"))
    bank.write_text(text)
    request.write_text(json.dumps({"format": text_format, "file": str(bank), "responses": responses}))
    printed = run_php("marks.php", os.environ.get("REAL_MOODLE_COURSE"), request, reply)
    assert reply.exists(), printed[-2000:]
    return json.loads(reply.read_text())


@pytest.mark.parametrize(
    ("text_format", "text", "responses"),
    [
        (
            "xml",
            quiz(*(xml for xml, _ in CASES.values())),
            {name: [*marks, *MORE[name]] for name, (_, marks) in CASES.items()},
        ),
        ("gift", GIFT, {name: list(marks) for name, marks in GIFT_MARKS.items()}),
        ("aiken", AIKEN, {"Is a < b & c?": [("yes",), ("no",)]}),
    ],
    ids=["xml", "gift", "aiken"],
)
def test_marks_and_keys_are_moodle_s(tmp_path, text_format, text, responses):
    moodle, differences = ask_moodle(tmp_path, text_format, text, responses), []
    # Both the file as it was written, and Moodle's own export of it.
    for source in (text, moodle["export"]):
        bank = read_bank(source.encode())
        assert not bank.broken
        ours = {each.name: each for each in bank.questions}
        assert ours.keys() == responses.keys() == {each["name"] for each in moodle["questions"]}
        for theirs in moodle["questions"]:
            name, question, attempted = theirs["name"], ours[theirs["name"]], read_question(theirs)
            if not {attempted.key, attempted.former_key or attempted.key} <= set(question.attempt_keys):
                differences.append((name, "key", attempted.text))
            for given, expected in zip(responses[name], theirs["marks"], strict=True):
                valid = not isinstance(fraction(question, *given), Reason)
                marked = {"valid": valid, "fraction": pytest.approx(fraction(question, *given, final=True), abs=1e-6)}
                if marked != expected:
                    differences.append((name, given, marked, expected))
    assert not differences, "\n".join(map(str, differences))
