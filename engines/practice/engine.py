"""The practice engine's one interface."""

from engines.errors import UserError, check_method
from engines.messages import _
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.comparison import compare_methods
from engines.practice.history import History
from engines.practice.predictor import Blend, Predictor
from engines.practice.rasch import Rasch
from engines.practice.recommender import Recommender
from engines.practice.records import ANSWERS_TO_TRAIN, MAX_PROBLEMS, METHODS, Course, Verdict
from engines.practice.ties.assign import tie
from engines.progress import Progress, silent

__all__ = ["Recommender", "compare", "fit", "tie"]


def fit(
    course: Course, method: str = "auto", comparison: Verdict | None = None, progress: Progress = silent
) -> Recommender:
    """Learn from the course's attempts. With a comparison, `auto` gives LGCNR the share that it earned."""
    check_method(method, METHODS)
    history, catalogue = _prepare(course, progress)
    progress(_("Learning from the attempts"), 0)
    share = comparison.lgcnr_share if comparison and len(history.answers) >= ANSWERS_TO_TRAIN else 0
    model: Predictor
    if method == "lgcnr" or share:
        from engines.practice.lgcnr import Lgcnr
        from engines.practice.similarity import text_topics

        model = Lgcnr(history, text_topics(course.problems), progress)
        if method == "auto":
            model = Blend(Rasch(history, catalogue), model, share)
    else:
        model = Rasch(history, catalogue)
    return Recommender(course, history, catalogue, model)


def compare(course: Course, progress: Progress = silent) -> Verdict:
    """Cross-validate the methods on the course's own attempts."""
    return compare_methods(course.problems, *_prepare(course, progress), progress)


def _prepare(course: Course, progress: Progress) -> tuple[History, ProblemCatalogue]:
    if len(course.problems) > MAX_PROBLEMS:
        raise UserError(
            _(
                "A course can have at most {most} problems, and this has {count}.",
                most=MAX_PROBLEMS,
                count=len(course.problems),
            )
        )
    history = History(course.tries, len(course.students) + 1, len(course.problems))
    return history, ProblemCatalogue(course.problems, tie(course, progress), course.concepts)
