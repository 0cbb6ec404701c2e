"""Chooses the constants on all data sets but one, and scores them on that one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache

import numpy as np

from benchmarks.concepts.accuracy import recall
from benchmarks.concepts.protocol import PAPERS_SETS, Case, arguments, load_case, scores
from benchmarks.measure import print_table
from engines.concepts import auto
from engines.concepts.comparison import auc
from engines.concepts.finding import SOUND, best_concepts
from engines.concepts.gaussian import Variances
from engines.concepts.prior import BASE_RATE, BLEND, shipped_prior

Constants = Mapping[str, float]
Score = Callable[[Case, Constants], float]


def search(cases: Sequence[Case], score: Score, start: Constants, rounds: int = 2) -> Constants:
    """Halves or doubles one constant at a time, and keeps a change only if it clearly gains."""
    best, most = start, np.mean([score(case, start) for case in cases])
    for name in list(start) * rounds:
        for trial in [{**best, name: best[name] * factor} for factor in (0.5, 2)]:
            if (mean := np.mean([score(case, trial) for case in cases])) > most + 0.001:
                best, most = trial, mean
    return best


def _unanswered(case: Case, blend: Constants) -> float:
    pairs = case.sample(0)
    return auc(pairs.needed, scores(case.study.weighted(np.array(list(blend.values()))) + BASE_RATE, pairs))


def _answered(case: Case, variances: Constants) -> float:
    # Tied to the others, so that the kernel stays positive definite.
    opposite = -0.3 * (variances["prerequisite"] * variances["concept"]) ** 0.5
    whole = Variances(**variances, opposite_role=opposite, reversed_pair=variances["pair"] / 4)
    splits = map(case.split_by_pair, range(6))
    odds = ((test, auto.learn(case.study, known[:100], whole)[0]) for known, test in splits)
    return float(np.mean([auc(test.needed, scores(table, test)) for test, table in odds]))


def _found(case: Case, constants: Constants) -> float:
    found = best_concepts(case.corpus, 2 * len(case.concepts), shipped_prior(), sound=constants["sound"])
    return recall(case, (concept.name for concept in found))


def _remembering(score: Score, cases: Sequence[Case]) -> Score:
    by_name = {case.name: case for case in cases}
    remembered = cache(lambda name, items: score(by_name[name], dict(items)))
    return lambda case, constants: remembered(case.name, tuple(constants.items()))


def main() -> None:
    args = arguments(__doc__).parse_args()
    # The textbook chapter always takes part in the choice, since none of the paper's sets is like a textbook.
    textbook, *cases = (load_case(args.data / name) for name in ("preap_networks", *PAPERS_SETS))
    free = {
        name: value for name, value in asdict(Variances()).items() if name not in ("opposite_role", "reversed_pair")
    }
    neutral = {"base_rate": 0.3, "opinion": 0.1, "trait": 0.03, "prerequisite": 1.0, "concept": 1.0, "pair": 1.0}
    tasks: list[tuple[str, Score, Constants, Constants]] = [
        ("No answers: AUC", _unanswered, dict.fromkeys(BLEND, 0.4), BLEND),
        ("100 answers: AUC", _answered, neutral, free),
        ("Concepts found", _found, {"sound": 0.4}, {"sound": SOUND}),
    ]
    rows = []
    for title, measure, start, shipped in tasks:
        score = _remembering(measure, [textbook, *cases])
        chosen = [search([textbook, *(other for other in cases if other is not case)], score, start) for case in cases]
        print(f"{title}: chosen on all sets, {search([textbook, *cases], score, start)}")
        for label, each in (("chosen without that set", chosen), ("as shipped", [shipped] * len(cases))):
            row = [score(case, constants) for case, constants in zip(cases, each, strict=True)]
            rows.append([f"{title}, {label}", *row, float(np.mean(row))])
    print_table(["", *PAPERS_SETS, "Mean"], rows)


if __name__ == "__main__":
    main()
