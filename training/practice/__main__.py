"""Rebuilds engines/practice/ties/weights.json."""

import json

from engines.practice.ties.guessing import WEIGHTS, Evidence
from training.practice.courses import written_courses
from training.practice.fit import fit_weights


def main() -> None:
    courses = written_courses()
    evidence = [Evidence(each.problems, each.concepts) for each in courses]
    weights = {"with the encoder": fit_weights(courses, evidence)}
    for each in evidence:
        each.cosines, each.similar = None, each.similar * 0
    weights["names alone"] = fit_weights(courses, evidence)
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
