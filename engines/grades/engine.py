"""The grades engine's one interface."""

from dataclasses import replace

import numpy as np

from engines.common.comparison import HeldOut, clear_gain, cross_validate
from engines.errors import TooFewLabels, UserError
from engines.grades import mean, report, spot_checks, two_stage
from engines.grades.arrays import CourseArrays, Flags, Floats, positions_by_group, to_arrays
from engines.grades.records import (
    LABELS_TO_COMPARE,
    LABELS_TO_TRAIN,
    METHODS,
    Basis,
    CourseReviews,
    GradingResult,
    Reviewer,
    Verdict,
)
from engines.progress import Progress, silent

__all__ = ["METHODS", "assess_reviewers", "compare", "grade"]

FOLDS = 5
BLENDS = (0.25, 0.5, 0.75, 1.0)


def grade(
    course: CourseReviews, method: str = "auto", verdict: Verdict | None = None, progress: Progress = silent
) -> GradingResult:
    """Grade every submission of the course. `auto` blends in GAT-SIROAN if the verdict says that it helps."""
    if method not in METHODS:
        raise UserError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    progress("Weighing the reviews", 0)
    arrays = to_arrays(course)
    labelled = int(arrays.labelled.sum())
    if method == "gat-siroan" and labelled < LABELS_TO_TRAIN:
        raise TooFewLabels(method, LABELS_TO_TRAIN, labelled, "teacher grades of reviewed work")
    teacher_graded = report.teacher_grades(course, arrays)
    ungraded = np.array([key not in teacher_graded for key in arrays.keys], dtype=bool)
    unreviewed = np.flatnonzero(ungraded & (arrays.review_count == 0))
    if not len(arrays.peers):
        nothing = np.zeros(arrays.size)
        grades = report.grades(arrays, teacher_graded, mean.estimate(arrays), (nothing, nothing), unreviewed)
        return GradingResult(method, list(grades), None)

    fit = two_stage.fit(arrays)
    calibration = fit.calibration
    network_share = 1.0 if method == "gat-siroan" else verdict.network_share if verdict else 0.0
    if method == "mean":
        estimate = mean.estimate(arrays)
    else:
        values, unshifted = calibration.grade, fit.peer_grades.grade
        if network_share and labelled >= LABELS_TO_TRAIN:
            values = values + network_share * (_network_grades(arrays, fit, progress) - values)
            unshifted = unshifted + network_share * (fit.pooled.consensus.score - unshifted)
        basis = Basis.CALIBRATED if labelled else Basis.PEERS
        estimate = report.MethodGrades(basis, values, values - unshifted, fit.pooled.correction, fit.pooled.share)

    progress("Choosing what to grade next", 0)
    queue = spot_checks.queue(calibration, np.flatnonzero(ungraded & (arrays.review_count > 0)))
    grades = report.grades(arrays, teacher_graded, estimate, two_stage.interval(calibration), np.r_[unreviewed, queue])
    if method == "mean":
        return GradingResult(method, list(grades), None)
    squared_error = calibration.variance + (estimate.grade - calibration.grade) ** 2
    queues = zip(arrays.assignments, positions_by_group(arrays.assignment[queue], len(arrays.assignments)), strict=True)
    return GradingResult(
        method,
        list(grades),
        expected_error=spot_checks.expected_error(calibration, queue, squared_error) if len(queue) else None,
        expected_errors={
            name: spot_checks.expected_error(calibration, queue[own], squared_error) for name, own in queues if len(own)
        },
        marker_offsets={arrays.markers[marker]: 100 * offset for marker, offset in calibration.marker_offsets.items()},
    )


def compare(course: CourseReviews, progress: Progress = silent) -> Verdict:
    """Cross-validate the methods on the course's teacher grades."""
    arrays = to_arrays(course)
    labelled = np.flatnonzero(arrays.labelled)
    if len(labelled) < LABELS_TO_COMPARE:
        raise TooFewLabels("Comparing methods", LABELS_TO_COMPARE, len(labelled), "teacher grades of reviewed work")
    truth = _on_lead_markers_scale(arrays, two_stage.fit(arrays)).teacher_mean
    # Folds are stratified by score, so that each spans the scale and names play no part.
    by_score = labelled[np.lexsort((arrays.peer_mean[labelled].round(9), truth[labelled].round(9)))]

    def predict(fold: int, held: Flags) -> tuple[Floats, Floats]:
        hidden = by_score[held]
        training = arrays.with_labels(~np.isin(np.arange(arrays.size), hidden))
        fit = two_stage.fit(training)
        return fit.calibration.grade[hidden], _network_grades(training, fit, silent)[hidden]

    held_out = cross_validate(np.arange(len(by_score)) % FOLDS, predict, progress)
    grades = {"auto": held_out.auto, "mean": arrays.peer_mean[by_score], "gat-siroan": held_out.published}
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
    from engines.grades.reviewers import assess  # SciPy's graphs are slow to import, and grading needs none.

    arrays = to_arrays(course)
    if not len(arrays.peers):
        return []
    fit = two_stage.fit(arrays)
    return assess(_on_lead_markers_scale(arrays, fit), fit.pooled)


def _on_lead_markers_scale(arrays: CourseArrays, fit: two_stage.TwoStageFit) -> CourseArrays:
    """The course with each other marker's offset from the lead marker taken off their grades."""
    offsets = np.array([fit.calibration.marker_offsets.get(marker, 0.0) for marker in range(len(arrays.markers))])
    scores = (arrays.labels.score - offsets[arrays.labels.person]).clip(0, 1)
    return replace(arrays, labels=replace(arrays.labels, score=scores))


def _network_grades(arrays: CourseArrays, fit: two_stage.TwoStageFit, progress: Progress) -> Floats:
    import torch

    from engines.grades import gat_siroan

    # From the plain mean, one student's zeros on graded work would raise the whole class, their own work included.
    start, generator = fit.pooled.consensus.score, torch.Generator().manual_seed(0)
    return gat_siroan.predict(
        _on_lead_markers_scale(arrays, fit), start, gat_siroan.Hyperparameters(), generator, progress
    )
