"""The texts that are given to the encoder. Deleting a course needs them too, to clear their cached vectors."""

from engines.practice.records import Problem

_CHARACTERS = 1500


def truncate(text: str) -> str:
    return text[:_CHARACTERS]


def problem_text(problem: Problem) -> str:
    return truncate(". ".join(filter(None, (problem.title, *problem.tags, problem.text))))
