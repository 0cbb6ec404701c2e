"""The grades engine's one interface."""

from collections import Counter
from dataclasses import replace

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.common.comparison import HeldOut, clear_gain, cross_validate
from engines.errors import TooFewLabels, UserError, check_method
from engines.grades import mean, report, spot_checks, two_stage
from engines.grades.arrays import CourseArrays, positions_by_group, to_arrays
from engines.grades.records import (
    LABELS_TO_COMPARE,
    LABELS_TO_TRAIN,
    METHODS,
    Basis,
    Concern,
    CourseReviews,
    GradingResult,
    Reviewer,
    Verdict,
)
from engines.messages import _
from engines.progress import Progress, silent

LABELS = _("teacher grades of reviewed work")
FOLDS = 5
BLENDS = (0.25, 0.5, 0.75, 1.0)


def grade(
    course: CourseReviews, method: str = "auto", verdict: Verdict | None = None, progress: Progress = silent
) -> GradingResult:
    """Grade every submission of the course. `auto` blends in GAT-SIROAN if the verdict says that it helps."""
    check_method(method, METHODS)
    progress(_("Weighing the reviews"), 0)
    arrays = to_arrays(course)
    bounds = _bounds(course, arrays)
    fit = two_stage.fit(arrays) if len(arrays.peers) else None
    labelled = int(fit.arrays.labelled.sum()) if fit else 0
    if method == "gat-siroan" and labelled < LABELS_TO_TRAIN:
        raise TooFewLabels(method, LABELS_TO_TRAIN, labelled, LABELS)
    teacher_graded = report.teacher_grades(course, arrays)
    ungraded = np.array([key not in teacher_graded for key in arrays.keys], dtype=bool)
    unreviewed = np.flatnonzero(ungraded & (arrays.review_count == 0))
    if fit is None:
        nothing = np.zeros(arrays.size)
        grades = report.grades(arrays, teacher_graded, mean.estimate(arrays), (nothing, nothing), unreviewed, {})
        return GradingResult(method, list(grades), None)

    estimate = replace(_estimate(fit, method, verdict, progress), bounds=bounds)
    progress(_("Choosing what to grade next"), 0)
    queue = next_to_grade(fit, np.flatnonzero(ungraded & (arrays.review_count > 0)))
    concerns = {
        Concern.ODD_MARK: np.isin(np.arange(arrays.size), fit.odd_marks.submission) & (method != "mean"),
        Concern.RING: fit.rings.of_submission >= 0,
        Concern.SPLIT_REVIEWS: report.split_reviews(arrays) & ungraded,
    }
    grades = report.grades(fit.arrays, teacher_graded, estimate, fit.interval(), np.r_[unreviewed, queue], concerns)
    if method == "mean":
        return GradingResult(method, list(grades), None, calibrating_grades=labelled)

    calibration, final = fit.calibration, estimate.capped(estimate.grade)
    squared_error = calibration.variance + (final - calibration.grade) ** 2
    shift = 100 * (final - estimate.capped(estimate.uncalibrated))
    places = positions_by_group(arrays.assignment[queue], len(arrays.assignments))
    queues = {name: queue[own] for name, own in zip(arrays.assignments, places, strict=True) if len(own)}
    return GradingResult(
        method,
        list(grades),
        expected_error=spot_checks.expected_error(calibration, queue, squared_error) if len(queue) else None,
        expected_errors={
            name: spot_checks.expected_error(calibration, own, squared_error) for name, own in queues.items()
        },
        marker_offsets={arrays.markers[marker]: 100 * offset for marker, offset in calibration.marker_offsets.items()},
        class_shifts={name: float(shift[own].mean()) for name, own in queues.items() if labelled},
        calibrating_grades=labelled,
        calibrating_by_assignment=Counter(arrays.keys[each][0] for each in np.flatnonzero(fit.arrays.labelled)),
    )


def next_to_grade(fit: two_stage.TwoStageFit, waiting: Ints) -> Ints:
    """The waiting submissions, in the order in which the teacher should grade them."""
    # Work that is hard to predict is untypical, and a teacher who graded only that would bias the class.
    typical = replace(fit.calibration, noise=fit.arrays.assignment_mean(fit.calibration.noise))
    queue = spot_checks.stratified(fit.arrays, fit.peer_grades.grade, spot_checks.queue(typical, waiting))
    return spot_checks.rings_first(queue, fit.rings.of_submission)


def _bounds(course: CourseReviews, arrays: CourseArrays) -> tuple[Floats, Floats]:
    fall, rise = (100 if cap is None else cap for cap in (course.max_fall, course.max_rise))
    if not (0 <= fall <= 100 and 0 <= rise <= 100):
        raise UserError(_("A cap on how far a grade may fall or rise must be between 0 and 100 points."))
    return arrays.peer_mean - fall / 100, arrays.peer_mean + rise / 100


def _estimate(
    fit: two_stage.TwoStageFit, method: str, verdict: Verdict | None, progress: Progress
) -> report.MethodGrades:
    if method == "mean":
        return mean.estimate(fit.arrays)
    labelled, expected = fit.arrays.labelled.sum(), fit.calibration.grade
    if method == "gat-siroan":
        grades, uncalibrated = _network_grades(fit, progress), fit.pooled.consensus.score
    else:
        if verdict and verdict.network_share and labelled >= LABELS_TO_TRAIN:
            expected = expected + verdict.network_share * (_network_grades(fit, progress) - expected)
        grades, uncalibrated = fit.grades(expected), fit.uncalibrated()
    basis = Basis.CALIBRATED if labelled else Basis.PEERS
    return report.MethodGrades(basis, grades, uncalibrated, fit.pooled.correction, fit.pooled.share).simplified(
        fit.arrays
    )


def compare(course: CourseReviews, progress: Progress = silent) -> Verdict:
    """Cross-validate the methods on the course's teacher grades."""
    arrays = to_arrays(course)
    whole = two_stage.fit(arrays) if len(arrays.peers) else None
    labelled = np.flatnonzero((whole.arrays if whole else arrays).labelled)
    if whole is None or len(labelled) < LABELS_TO_COMPARE:
        raise TooFewLabels(_("Comparing methods"), LABELS_TO_COMPARE, len(labelled), LABELS)
    # What the whole course bears out is not odd in a fold.
    arrays = replace(whole.arrays, confirmed=whole.arrays.labelled)
    truth, auto = _on_lead_markers_scale(arrays, whole).teacher_mean, np.zeros(arrays.size)
    # Folds are stratified by score, so that each spans the scale and names play no part.
    by_score = labelled[np.lexsort((arrays.peer_mean[labelled].round(9), truth[labelled].round(9)))]

    def predict(fold: int, held: Flags) -> tuple[Floats, Floats]:
        hidden = by_score[held]
        training = arrays.with_labels(~np.isin(np.arange(arrays.size), hidden))
        fit = two_stage.fit(training)
        auto[hidden] = fit.grades()[hidden]
        # The network is weighed against the expected grades, or it would win by squeezing the class again.
        return fit.calibration.grade[hidden], _network_grades(fit, silent)[hidden]

    held_out = cross_validate(np.arange(len(by_score)) % FOLDS, predict, progress)
    grades = {"auto": auto[by_score], "mean": arrays.peer_mean[by_score], "gat-siroan": held_out.published}
    errors = {method: float(100 * np.sqrt(np.mean((each - truth[by_score]) ** 2))) for method, each in grades.items()}
    return Verdict(errors, len(labelled), adopted_share(held_out, truth[by_score]))


def adopted_share(held_out: HeldOut, truth: Floats) -> float:
    """The network's share in the best blend whose squared error is clearly below the two-stage model's, or else 0."""
    return held_out.adopted_share(
        BLENDS,
        loss=lambda grades: float(np.mean((grades - truth) ** 2)),
        beats_auto=lambda grades: clear_gain((held_out.auto - truth) ** 2 - (grades - truth) ** 2),
    )


def assess_reviewers(course: CourseReviews) -> list[Reviewer]:
    """Each peer reviewer's record, sorted by id."""
    from engines.grades.reviewers import assess  # SciPy's graphs are slow to import.

    arrays = to_arrays(course)
    if not len(arrays.peers):
        return []
    fit = two_stage.fit(arrays)
    # A reviewer who alone saw what the teacher saw is why some grades look odd, so every grade counts here.
    return assess(_on_lead_markers_scale(arrays, fit), fit.pooled, fit.rings)


def _on_lead_markers_scale(arrays: CourseArrays, fit: two_stage.TwoStageFit) -> CourseArrays:
    """The course with each other marker's offset from the lead marker taken off their grades."""
    offsets = np.array([fit.calibration.marker_offsets.get(marker, 0.0) for marker in range(len(arrays.markers))])
    scores = (arrays.labels.score - offsets[arrays.labels.person]).clip(0, 1)
    return replace(arrays, labels=replace(arrays.labels, score=scores))


def _network_grades(fit: two_stage.TwoStageFit, progress: Progress) -> Floats:
    from engines.grades import gat_siroan

    # From the plain mean, one student's zeros on graded work would raise the whole class, their own work included.
    start = fit.pooled.consensus.score
    return gat_siroan.predict(_on_lead_markers_scale(fit.arrays, fit), start, gat_siroan.Hyperparameters(), progress)
