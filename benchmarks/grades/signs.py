"""How many simulated reviewers, honest and not, show a sign: python -m benchmarks.grades.signs"""

from dataclasses import replace

from benchmarks.grades.simulation import Scenario, simulate
from benchmarks.measure import print_table
from engines.grades.engine import assess_reviewers

STRATEGIES = ("friends", "rivals", "blind zeros", "blind full marks")
CLASSES = {
    "3 assignments, 4 reviews each": Scenario(),
    "1 assignment, 3 reviews each": Scenario(assignments=1, reviews_each=3),
    "8 assignments, 3 reviews each": Scenario(assignments=8, reviews_each=3),
    "Six-point scale": Scenario(step=20, level=80),
    "Most scores at full marks": Scenario(reviews_each=3, step=10, level=90),
}


def flagged(scenario: Scenario, seeds: range) -> float:
    """The share of the strategic students who show a sign or, in an honest class, of everyone."""
    counted = {f"u{n}" for n in range(scenario.strategic_students or scenario.students)}
    courses = (replace(simulate(scenario, seed), teacher_grades=()) for seed in seeds)
    shown = [bool(each.signs) for course in courses for each in assess_reviewers(course) if each.grader in counted]
    return sum(shown) / len(shown)


def main() -> None:
    seeds = range(100, 140)
    rows = (
        [name, *(f"{flagged(replace(kind, strategy=s, strategic_share=0.1), seeds):.1%}" for s in (None, *STRATEGIES))]
        for name, kind in CLASSES.items()
    )
    print_table(["Class of 60", "honest", *STRATEGIES], rows)


if __name__ == "__main__":
    main()
