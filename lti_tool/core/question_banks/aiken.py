"""Aiken: a question, its lettered options, and a line that names the right one."""

import re
from functools import partial
from html import escape
from itertools import pairwise

from engines.questions.records import Control, Kind, Part, Variant
from lti_tool.core.question_banks.building import Builder, Draft, Heading, name_from
from lti_tool.core.question_banks.parts import option
from lti_tool.core.question_banks.records import Bank, BrokenQuestion, Cause, Format

KEY = re.compile(r"^[^\S\n]*ANSWER[^\S\n]*:[^\S\n]*(.*)$", re.IGNORECASE | re.MULTILINE)
_OPTION = re.compile(r"([A-Za-z])[.)]\s*(.*)")


def read_aiken(text: str) -> Bank:
    builder = Builder(Format.AIKEN)
    stem: list[str] = []
    options: list[str] = []

    def finish(key: str) -> None:
        html = "<br>".join(escape(each, quote=False) for each in stem)
        builder.add(Heading(name_from(html)), partial(_draft, html, options, key))
        stem.clear()
        options.clear()

    for previous, line in pairwise(["", *map(str.strip, text.split("\n"))]):
        if not line:
            continue
        lettered = _OPTION.fullmatch(line)
        if key := KEY.fullmatch(line):
            finish(key[1])
        # A question can begin with "E. coli", so an option must have the next letter.
        elif stem and lettered and lettered[1].upper() == chr(ord("A") + len(options)):
            options.append(lettered[2])
        elif options and lettered and previous:
            options.append("")
        else:
            if options:
                finish("")
            stem.append(line)
    if stem:
        finish("")
    return builder.bank


def _draft(stem: str, options: list[str], key: str) -> Draft:
    if not all(options):
        raise BrokenQuestion(Cause.MALFORMED)
    if not re.fullmatch(r"[A-Za-z](?:[.)].*)?", key.strip()):
        raise BrokenQuestion(Cause.NO_RIGHT_ANSWER, key)
    right = ord(key[0].upper()) - ord("A")
    answers = (option(escape(each, quote=False), at == right) for at, each in enumerate(options))
    return Draft(Kind.SINGLE_CHOICE, (Variant(stem, (Part(Control.RADIO, tuple(answers)),)),), "multichoice")
