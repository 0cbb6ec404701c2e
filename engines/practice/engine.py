"""The practice engine's one interface."""

from engines.errors import UserError
from engines.practice.catalogue import Catalogue
from engines.practice.chances import Blend, Method
from engines.practice.comparison import cross_validate
from engines.practice.history import History
from engines.practice.rasch import Rasch
from engines.practice.records import ANSWERS_TO_TRAIN, MAX_PROBLEMS, METHODS, Course, Verdict
from engines.practice.tutor import Tutor
from engines.progress import Progress, silent

__all__ = ["METHODS", "Tutor", "compare", "fit"]


def fit(course: Course, method: str = "auto", verdict: Verdict | None = None, progress: Progress = silent) -> Tutor:
    """Learn from the course's attempts. With a verdict, `auto` gives LGCNR the share that it earned."""
    if method not in METHODS:
        raise UserError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    history, catalogue = _lay_out(course, progress)
    progress("Learning from the attempts", 0)
    share = verdict.lgcnr_share if verdict and len(history.answers) >= ANSWERS_TO_TRAIN else 0
    model: Method
    if method == "lgcnr" or share:
        from engines.practice.lgcnr import Lgcnr
        from engines.practice.similarity import text_topics

        model = Lgcnr(history, text_topics(course.problems), progress)
        if method == "auto":
            model = Blend(Rasch(history, catalogue), model, share)
    else:
        model = Rasch(history, catalogue)
    return Tutor(course, history, catalogue, model)


def compare(course: Course, progress: Progress = silent) -> Verdict:
    """Cross-validate the methods on the course's own attempts."""
    return cross_validate(course.problems, *_lay_out(course, progress), progress)


def _lay_out(course: Course, progress: Progress) -> tuple[History, Catalogue]:
    if len(course.problems) > MAX_PROBLEMS:
        raise UserError(f"A course can have at most {MAX_PROBLEMS:,} problems, and this has {len(course.problems):,}.")
    ties = []
    if course.concepts and course.problems:
        from engines.practice.ties import tie

        ties = tie(course.problems, course.concepts, progress)
    return History(course.attempts, len(course.students) + 1, len(course.problems)), Catalogue(course.problems, ties)
