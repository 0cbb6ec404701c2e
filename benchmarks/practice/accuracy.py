"""Auto beside its rivals, on real logs: python -m benchmarks.practice.accuracy DATA"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.measure import data_folder, print_table
from benchmarks.practice import rivals
from benchmarks.practice.classes import DRAWS, HORIZON, Split, data_sets, splits
from benchmarks.practice.knowledge_tracing import knowledge_tracing
from engines.common.arrays import Floats
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.rasch import PriorSds, Rasch
from engines.practice.records import Course

Classes = dict[tuple[str, int], list[Split]]
Predictor = Callable[[Split], Floats]

PREDICTORS: dict[str, Predictor] = {
    "auto": rivals.ours,
    "lgcnr": partial(rivals.ours, method="lgcnr"),
    "Rasch": rivals.rasch,
    "Elo": rivals.elo,
    "Knowledge tracing": knowledge_tracing,
}
RANKERS = {"auto": rivals.our_lists, "Popularity": rivals.popularity, "Course order": rivals.course_order}
CANDIDATE_PRIORS = [PriorSds(*each) for each in product((0.5, 0.8, 1.2), (0.5, 0.7, 1.0), (0.1, 0.25, 0.5))]


def scores(predictor: Predictor, drawn: list[Split]) -> tuple[float, float]:
    """The mean AUC and log-loss."""
    pairs = [(split.right[split.soon], predictor(split)) for split in drawn]
    auc, loss = (float(np.mean([metric(*pair) for pair in pairs])) for metric in (roc_auc_score, log_loss))
    return auc, loss


def with_priors(priors: PriorSds, split: Split) -> Floats:
    logits = Rasch(split.past, ProblemCatalogue(split.course.problems), priors).logits(np.arange(split.past.shape[0]))
    chances: Floats = expit(logits[split.student[split.soon], split.problem[split.soon]])
    return chances


def success_rows(classes: Classes) -> Iterator[list[str]]:
    losses = {
        (priors, name): scores(partial(with_priors, priors), classes[name, min(DRAWS)])[1]
        for priors, name in product(CANDIDATE_PRIORS, {name for name, _ in classes})
    }
    for (name, size), drawn in classes.items():
        others = {other for other, _ in classes} - {name}
        chosen = min(CANDIDATE_PRIORS, key=lambda priors: sum(losses[priors, other] for other in others))
        predictors: list[Predictor] = [partial(with_priors, chosen), *PREDICTORS.values()]
        results = [scores(each, drawn) for each in predictors]
        yield [f"{name}, {size}", *(f"{auc:.3f} / {loss:.3f}" for auc, loss in results)]


def level_rows(classes: Classes) -> Iterator[list[object]]:
    """How often the top three were right first time, among those that the student went on to try."""
    for name, (method, choose) in product(dict.fromkeys(name for name, _ in classes), RANKERS.items()):
        by_third: list[list[bool]] = [[], [], []]
        for split in (split for size in DRAWS for split in classes[name, size]):
            answers, lists = split.past.answers, choose(split, 3)
            success = np.bincount(answers.student, answers.right) / split.past.answer_counts
            third = np.argsort(np.argsort(success, kind="stable")) * 3 // len(success)
            for student, problem, right in zip(split.student, split.problem, split.right, strict=True):
                if problem in lists[student]:
                    by_third[third[student]].append(right)
        yield [name, method, *(float(np.mean(each)) for each in by_third)]


def ndcg(split: Split, lists: rivals.Lists) -> float:
    discount, results = 1 / np.log2(np.arange(HORIZON) + 2), []
    for student, listed in enumerate(lists):
        upcoming = split.problem[split.soon & (split.student == student)]
        results.append(discount[: len(listed)] @ np.isin(listed, upcoming) / discount[: len(upcoming)].sum())
    return float(np.mean(results))


def ranking_rows(classes: Classes) -> Iterator[list[object]]:
    for (name, size), drawn in classes.items():
        results = ([ndcg(split, choose(split, HORIZON)) for split in drawn] for choose in RANKERS.values())
        yield [f"{name}, {size}", *(float(np.mean(each)) for each in results)]


def draw(courses: dict[str, Course]) -> Classes:
    return {(name, size): list(splits(course, size)) for name, course in courses.items() for size in DRAWS}


def main() -> None:
    data = data_folder(__doc__)
    classes = draw(data_sets(data, with_failures=True))
    print_table(["AUC / log-loss", "auto, priors from the other set", *PREDICTORS], success_rows(classes))
    print()
    print_table(["Right first time", "Method", "Weakest third", "Middle third", "Strongest third"], level_rows(classes))
    print()
    print_table(["NDCG@10", *RANKERS], ranking_rows(draw(data_sets(data, with_failures=False))))


if __name__ == "__main__":
    main()
