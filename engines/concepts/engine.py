"""The engine's one interface: find the concepts, analyse the material once, then draw the map after each answer."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from engines.common.arrays import Flags, Floats
from engines.concepts import auto
from engines.concepts.analysis import FORMAT, Analysis
from engines.concepts.answers import AnswerArrays
from engines.concepts.atlas.files import own_files
from engines.concepts.calibration import calibrated
from engines.concepts.comparison import compare_methods
from engines.concepts.corpus import Corpus
from engines.concepts.cycles import cycle_closed_by
from engines.concepts.drafting import Draft
from engines.concepts.edge_odds import edge_log_odds
from engines.concepts.evidence import EvidenceFinder
from engines.concepts.extraction import extract_concepts, include_names
from engines.concepts.gaussian_process import Posterior
from engines.concepts.preprocessing import build_analysis
from engines.concepts.prior import shipped_prior
from engines.concepts.questions import questions
from engines.concepts.records import (
    ANSWERS_TO_COMPARE,
    ANSWERS_TO_TRAIN,
    DECISION_THRESHOLD,
    METHODS,
    Concept,
    ConceptMap,
    Document,
    Lesson,
    PairAnswer,
    Verdict,
)
from engines.errors import TooFewLabels, check_method
from engines.progress import Progress, silent

QUESTIONS = 20

# Only the teacher is certain.
_MAX_DRAFT_PROBABILITY = 0.99


def knowledge() -> tuple[int, list[bytes]]:
    """What the engine brings to any material. When this changes, the concepts should be found and analysed again."""
    return FORMAT, [path.read_bytes() for path in own_files()]


def find_concepts(
    documents: Sequence[Document], limit: int | None = None, progress: Progress = silent
) -> list[Concept]:
    """Best first, each with its other spellings. Without a limit, as many as suit the material."""
    return extract_concepts(Corpus(documents, progress), limit, shipped_prior(), progress)


def analyse_course(
    documents: Sequence[Document],
    concepts: Sequence[Concept] | None = None,
    progress: Progress = silent,
    including: Sequence[str] = (),
    found: Collection[str] = (),
) -> Analysis:
    """The slow step, which no answer changes. Without concepts, they are found, and those in `including` are added.

    `found` names the given concepts that came from `find_concepts`, and not from a person.
    """
    spellings = [form for concept in concepts or () for form in (concept.name, *concept.aliases)]
    corpus = Corpus(documents, progress, [*spellings, *including])
    if concepts is None:
        extracted = extract_concepts(corpus, None, shipped_prior(), progress)
        concepts, found = include_names(corpus, extracted, including), {concept.name for concept in extracted}
    return build_analysis(corpus, concepts, shipped_prior(), progress, found=found)


def lessons(analysis: Analysis) -> tuple[Lesson, ...]:
    """Where each concept is taught, in teaching order."""
    return EvidenceFinder(analysis).lessons()


def draw_map(
    analysis: Analysis,
    answers: Sequence[PairAnswer] = (),
    method: str = "auto",
    verdict: Verdict | None = None,
    progress: Progress = silent,
) -> ConceptMap:
    """Answers come oldest first. Those on concepts that the analysis lacks are ignored."""
    known = AnswerArrays.of(answers, analysis.index)
    log_odds, posterior, share = _log_odds(analysis, known, method, verdict, progress)
    of_edges = edge_log_odds(analysis, log_odds, 1 - share)
    draft, evidence, names = Draft(analysis, known, of_edges), EvidenceFinder(analysis), analysis.concepts
    probability = np.minimum(expit(of_edges), _MAX_DRAFT_PROBABILITY)
    edges = [evidence.edge(*pair, 1.0, by_teacher=True) for pair in draft.teacher_edges]
    edges += [evidence.edge(*pair, float(probability[pair])) for pair in draft.drafted]
    in_order = evidence.lessons()
    place = {lesson.concept: place for place, lesson in enumerate(in_order)}

    asked = questions(analysis, draft, posterior, of_edges, QUESTIONS)

    teacher_edges = [(names[before], names[after]) for before, after in draft.teacher_edges]
    refused = [(names[before], names[after]) for before, after in draft.refused]
    refused += [(each.concept, each.concept) for each in answers if each.needed and each.prerequisite == each.concept]
    return ConceptMap(
        edges=tuple(sorted(edges, key=lambda edge: (place[edge.concept], place[edge.prerequisite]))),
        lessons=in_order,
        questions=tuple(evidence.edge(*pair, float(probability[pair])) for pair in asked),
        refused=tuple(cycle_closed_by(*pair, teacher_edges) or () for pair in refused),
        subjects=tuple(analysis.subjects),
    )


def predict_pairs(
    analysis: Analysis,
    pairs: Sequence[tuple[str, str]],
    answers: Sequence[PairAnswer] = (),
    method: str = "auto",
    verdict: Verdict | None = None,
    progress: Progress = silent,
) -> tuple[Floats, Flags]:
    """For each pair, the probability that the first is needed for the second, directly or not, and the decision."""
    known = AnswerArrays.of(answers, analysis.index)
    log_odds = _log_odds(analysis, known, method, verdict, progress)[0]
    probability, predicted = calibrated(log_odds, analysis.prior_log_odds, known), expit(log_odds) >= DECISION_THRESHOLD
    for table in (probability, predicted):
        np.fill_diagonal(table, 0)
        table[known.before, known.after] = known.needed
    before, after = np.array([[analysis.index[name] for name in pair] for pair in pairs], np.intp).reshape(-1, 2).T
    return probability[before, after], predicted[before, after]


def train_hypercprl(analysis: Analysis, answers: Sequence[PairAnswer], progress: Progress = silent) -> Analysis:
    """An analysis that holds HyperCPRL's log-odds, so that drawing a map need not train it."""
    return replace(
        analysis,
        hypercprl_log_odds=_train(analysis, AnswerArrays.of(answers, analysis.index), progress).astype(np.float16),
    )


def compare(analysis: Analysis, answers: Sequence[PairAnswer], progress: Progress = silent) -> Verdict:
    """Cross-validates the methods on the answers. Slow."""
    known = AnswerArrays.of(answers, analysis.index)
    known.require("Comparing the methods", ANSWERS_TO_COMPARE)
    return compare_methods(analysis, known, progress)


def _log_odds(
    analysis: Analysis, answers: AnswerArrays, method: str, verdict: Verdict | None, progress: Progress
) -> tuple[Floats, Posterior, float]:
    """Also returns the weight that HyperCPRL got."""
    check_method(method, METHODS)
    share = 1.0 if method == "hypercprl" else verdict.hypercprl_share if verdict else 0.0
    log_odds, posterior = auto.fit(analysis, answers)
    if share:
        try:
            published = (
                analysis.hypercprl_log_odds if analysis.hypercprl_log_odds.size else _train(analysis, answers, progress)
            )
            log_odds = (1 - share) * log_odds + share * published.astype(np.float32)
        except TooFewLabels:
            # The answers behind a verdict may since have been withdrawn, and auto always answers.
            if method != "auto":
                raise
            share = 0.0
    return log_odds, posterior, share


def _train(analysis: Analysis, answers: AnswerArrays, progress: Progress) -> Floats:
    answers.require("hypercprl", ANSWERS_TO_TRAIN)
    from engines.concepts import hypercprl

    return hypercprl.train(analysis, answers, progress)
