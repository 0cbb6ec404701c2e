"""The engine's one interface: find the concepts, study the material once, then draw the map after each answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engines.concepts import auto
from engines.concepts.answers import Answers
from engines.concepts.arrays import Floats, chance
from engines.concepts.comparison import cross_validate
from engines.concepts.corpus import Corpus
from engines.concepts.cycles import cycle_closed_by
from engines.concepts.drafting import Draft
from engines.concepts.evidence import Evidence
from engines.concepts.finding import best_concepts, with_names
from engines.concepts.gaussian import Posterior
from engines.concepts.prior import shipped_prior
from engines.concepts.questions import most_informative
from engines.concepts.reading import build_study
from engines.concepts.records import (
    ANSWERS_TO_COMPARE,
    ANSWERS_TO_TRAIN,
    METHODS,
    Answer,
    Concept,
    ConceptMap,
    Document,
    Lesson,
    Verdict,
)
from engines.concepts.study import Study
from engines.errors import TooFewLabels, UserError
from engines.progress import Progress, silent

QUESTIONS = 20

_QUESTION_POOL = 300
# Only the teacher is certain.
_SUREST = 0.99


def find_concepts(
    documents: Sequence[Document], limit: int | None = None, progress: Progress = silent
) -> list[Concept]:
    """Best first, each with its other spellings. Without a limit, as many as suit the material."""
    return best_concepts(Corpus(documents, progress), limit, shipped_prior(), progress)


def study_course(
    documents: Sequence[Document],
    concepts: Sequence[Concept] | None = None,
    progress: Progress = silent,
    including: Sequence[str] = (),
) -> Study:
    """The slow step, which no answer changes. Without concepts, they are found, and those in `including` are added."""
    corpus = Corpus(documents, progress)
    if concepts is None:
        concepts = with_names(corpus, best_concepts(corpus, None, shipped_prior(), progress), including)
    return build_study(corpus, concepts, shipped_prior(), progress)


def lessons(study: Study) -> tuple[Lesson, ...]:
    """Where each concept is taught, in teaching order."""
    return Evidence(study).lessons()


def draw_map(
    study: Study,
    answers: Sequence[Answer] = (),
    method: str = "auto",
    verdict: Verdict | None = None,
    progress: Progress = silent,
) -> ConceptMap:
    """Answers come oldest first. Those on concepts that the study lacks are ignored."""
    known = Answers.of(answers, study.number)
    log_odds, posterior = _log_odds(study, known, method, verdict, progress)
    draft, evidence, names = Draft(study, known, log_odds), Evidence(study), study.concepts
    # Two close concepts have high odds both ways, and a map can hold only one of the two edges.
    likely = np.minimum(chance(log_odds - np.logaddexp(0, log_odds.T)), _SUREST)
    edges = [evidence.edge(*pair, 1.0, by_teacher=True) for pair in draft.taught]
    edges += [evidence.edge(*pair, float(likely[pair])) for pair in draft.drafted]
    in_order = evidence.lessons()
    place = {lesson.concept: place for place, lesson in enumerate(in_order)}

    pool = list(dict.fromkeys(draft.drafted + draft.candidates))[: max(len(draft.drafted), QUESTIONS * 2)]
    pool = sorted(pool, key=lambda pair: abs(log_odds[pair]))[:_QUESTION_POOL]
    before, after = np.array(pool, np.intp).reshape(-1, 2).T
    asked = [pool[index] for index in most_informative(posterior, log_odds, (before, after), QUESTIONS)]

    taught = [(names[before], names[after]) for before, after in draft.taught]
    refused = [(names[before], names[after]) for before, after in draft.refused]
    refused += [(each.concept, each.concept) for each in answers if each.needed and each.prerequisite == each.concept]
    return ConceptMap(
        edges=tuple(sorted(edges, key=lambda edge: (place[edge.concept], place[edge.prerequisite]))),
        lessons=in_order,
        questions=tuple(evidence.edge(*pair, float(likely[pair])) for pair in asked),
        refused=tuple(cycle_closed_by(*pair, taught) or () for pair in refused),
    )


def judge_pairs(
    study: Study,
    pairs: Sequence[tuple[str, str]],
    answers: Sequence[Answer] = (),
    method: str = "auto",
    verdict: Verdict | None = None,
    progress: Progress = silent,
) -> Floats:
    """The probability that each pair's first concept is a prerequisite of its second, directly or not."""
    known = Answers.of(answers, study.number)
    log_odds, _ = _log_odds(study, known, method, verdict, progress)
    likely = chance(np.clip(log_odds.astype(float), -13, 13))
    np.fill_diagonal(likely, 0)
    likely[known.before, known.after] = known.needed
    return np.array([likely[study.number[before], study.number[after]] for before, after in pairs])


def with_hypercprl(study: Study, answers: Sequence[Answer], progress: Progress = silent) -> Study:
    """A study that holds HyperCPRL's odds, so that drawing a map need not train it."""
    return replace(study, hypercprl=_train(study, Answers.of(answers, study.number), progress).astype(np.float16))


def compare(study: Study, answers: Sequence[Answer], progress: Progress = silent) -> Verdict:
    """Cross-validates the methods on the answers. Slow."""
    known = Answers.of(answers, study.number)
    known.require("Comparing the methods", ANSWERS_TO_COMPARE)
    return cross_validate(study, known, progress)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise UserError(f'There is no method "{method}". Choose {" or ".join(METHODS)}.')


def _log_odds(
    study: Study, answers: Answers, method: str, verdict: Verdict | None, progress: Progress
) -> tuple[Floats, Posterior]:
    check_method(method)
    share = 1.0 if method == "hypercprl" else verdict.hypercprl_share if verdict else 0.0
    log_odds, posterior = auto.learn(study, answers)
    if share:
        try:
            published = study.hypercprl if study.hypercprl.size else _train(study, answers, progress)
            log_odds = (1 - share) * log_odds + share * published.astype(np.float32)
        except TooFewLabels:
            # The answers behind a verdict may since have been withdrawn, and auto always answers.
            if method != "auto":
                raise
    return log_odds, posterior


def _train(study: Study, answers: Answers, progress: Progress) -> Floats:
    answers.require("hypercprl", ANSWERS_TO_TRAIN)
    from engines.concepts import hypercprl

    return hypercprl.train(study, answers, progress)
