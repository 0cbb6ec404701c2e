"""The texts that are given to the encoder. Light, so that whoever deletes a course can forget their vectors."""

from engines.practice.records import Problem

_CHARACTERS = 1500


def shortened(text: str) -> str:
    return text[:_CHARACTERS]


def problem_text(problem: Problem) -> str:
    return shortened(". ".join(filter(None, (problem.title, *problem.tags, problem.text))))
