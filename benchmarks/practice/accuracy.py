"""Auto beside its rivals, on real logs: python -m benchmarks.practice.accuracy DATA"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.measure import print_table
from benchmarks.practice import rivals
from benchmarks.practice.classes import DRAWS, HORIZON, Trial, data_folder, data_sets, trials
from benchmarks.practice.knowledge_tracing import knowledge_tracing
from engines.practice.arrays import Floats, sigmoid
from engines.practice.catalogue import Catalogue
from engines.practice.rasch import Rasch, Spreads
from engines.practice.records import Course

Classes = dict[tuple[str, int], list[Trial]]
Predictor = Callable[[Trial], Floats]

PREDICTORS: dict[str, Predictor] = {
    "auto": rivals.ours,
    "lgcnr": partial(rivals.ours, method="lgcnr"),
    "Rasch": rivals.rasch,
    "Elo": rivals.elo,
    "Knowledge tracing": knowledge_tracing,
}
CHOOSERS = {"auto": rivals.our_lists, "Popularity": rivals.popularity, "Course order": rivals.course_order}
CANDIDATE_SPREADS = [Spreads(*each) for each in product((0.5, 0.8, 1.2), (0.5, 0.7, 1.0), (0.1, 0.25, 0.5))]


def scores(predictor: Predictor, drawn: list[Trial]) -> tuple[float, float]:
    """The mean AUC and log-loss."""
    pairs = [(trial.right[trial.soon], predictor(trial)) for trial in drawn]
    auc, loss = (float(np.mean([metric(*pair) for pair in pairs])) for metric in (roc_auc_score, log_loss))
    return auc, loss


def with_spreads(spreads: Spreads, trial: Trial) -> Floats:
    logits = Rasch(trial.past, Catalogue(trial.course.problems), spreads).logits(np.arange(trial.past.shape[0]))
    return sigmoid(logits[trial.student[trial.soon], trial.problem[trial.soon]])


def success_rows(classes: Classes) -> Iterator[list[str]]:
    losses = {
        (spreads, name): scores(partial(with_spreads, spreads), classes[name, min(DRAWS)])[1]
        for spreads, name in product(CANDIDATE_SPREADS, {name for name, _ in classes})
    }
    for (name, size), drawn in classes.items():
        others = {other for other, _ in classes} - {name}
        chosen = min(CANDIDATE_SPREADS, key=lambda spreads: sum(losses[spreads, other] for other in others))
        predictors: list[Predictor] = [partial(with_spreads, chosen), *PREDICTORS.values()]
        results = [scores(each, drawn) for each in predictors]
        yield [f"{name}, {size}", *(f"{auc:.3f} / {loss:.3f}" for auc, loss in results)]


def level_rows(classes: Classes) -> Iterator[list[object]]:
    """How often the top three were right first time, among those that the student went on to try."""
    for name, (method, choose) in product(dict.fromkeys(name for name, _ in classes), CHOOSERS.items()):
        by_third: list[list[bool]] = [[], [], []]
        for trial in (trial for size in DRAWS for trial in classes[name, size]):
            answers, lists = trial.past.answers, choose(trial, 3)
            success = np.bincount(answers.student, answers.right) / trial.past.answer_counts
            third = np.argsort(np.argsort(success, kind="stable")) * 3 // len(success)
            for student, problem, right in zip(trial.student, trial.problem, trial.right, strict=True):
                if problem in lists[student]:
                    by_third[third[student]].append(right)
        yield [name, method, *(float(np.mean(each)) for each in by_third)]


def ndcg(trial: Trial, lists: rivals.Lists) -> float:
    discount, results = 1 / np.log2(np.arange(HORIZON) + 2), []
    for student, listed in enumerate(lists):
        upcoming = trial.problem[trial.soon & (trial.student == student)]
        results.append(discount[: len(listed)] @ np.isin(listed, upcoming) / discount[: len(upcoming)].sum())
    return float(np.mean(results))


def ranking_rows(classes: Classes) -> Iterator[list[object]]:
    for (name, size), drawn in classes.items():
        results = ([ndcg(trial, choose(trial, HORIZON)) for trial in drawn] for choose in CHOOSERS.values())
        yield [f"{name}, {size}", *(float(np.mean(each)) for each in results)]


def draw(courses: dict[str, Course]) -> Classes:
    return {(name, size): list(trials(course, size)) for name, course in courses.items() for size in DRAWS}


def main() -> None:
    data = data_folder(__doc__)
    classes = draw(data_sets(data, with_failures=True))
    print_table(["AUC / log-loss", "auto, priors from the other set", *PREDICTORS], success_rows(classes))
    print()
    print_table(["Right first time", "Method", "Weakest third", "Middle third", "Strongest third"], level_rows(classes))
    print()
    print_table(["NDCG@10", *CHOOSERS], ranking_rows(draw(data_sets(data, with_failures=False))))


if __name__ == "__main__":
    main()
