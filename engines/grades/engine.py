"""The grades engine's one interface."""

from dataclasses import replace

import numpy as np

from engines.errors import TooFewLabels, UserError
from engines.grades import mean, report, spot_checks, two_stage
from engines.grades.layout import Floats, Layout, lay_out, members
from engines.grades.records import (
    LABELS_TO_COMPARE,
    LABELS_TO_TRAIN,
    METHODS,
    Basis,
    Course,
    Result,
    Reviewer,
    Verdict,
)
from engines.progress import Progress, silent

__all__ = ["METHODS", "assess_reviewers", "compare", "grade"]

FOLDS = 5
BLENDS = (0.25, 0.5, 0.75, 1.0)


def grade(course: Course, method: str = "auto", verdict: Verdict | None = None, progress: Progress = silent) -> Result:
    """Grade every submission of the course. `auto` blends in GAT-SIROAN if the verdict says that it helps."""
    if method not in METHODS:
        raise UserError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    progress("Weighing the reviews", 0)
    layout = lay_out(course)
    labelled = int(layout.labelled.sum())
    if method == "gat-siroan" and labelled < LABELS_TO_TRAIN:
        raise TooFewLabels(method, LABELS_TO_TRAIN, labelled, "teacher grades of reviewed work")
    standing = report.standing_grades(course, layout)
    ungraded = np.array([key not in standing for key in layout.keys], dtype=bool)
    unreviewed = np.flatnonzero(ungraded & (layout.review_count == 0))
    if not len(layout.peers):
        nothing = np.zeros(layout.size)
        grades = report.grades(layout, standing, mean.estimate(layout), (nothing, nothing), unreviewed)
        return Result(method, list(grades), None)

    fit = two_stage.fit(layout)
    calibration = fit.calibration
    network_share = 1.0 if method == "gat-siroan" else verdict.network_share if verdict else 0.0
    if method == "mean":
        estimate = mean.estimate(layout)
    else:
        values, unshifted = calibration.grade, fit.view.grade
        if network_share and labelled >= LABELS_TO_TRAIN:
            values = values + network_share * (_network_grades(layout, fit, progress) - values)
            unshifted = unshifted + network_share * (fit.pooled.consensus.score - unshifted)
        basis = Basis.CALIBRATED if labelled else Basis.PEERS
        estimate = report.Estimate(basis, values, values - unshifted, fit.pooled.correction, fit.pooled.share)

    progress("Choosing what to grade next", 0)
    queue = spot_checks.queue(calibration, np.flatnonzero(ungraded & (layout.review_count > 0)))
    grades = report.grades(layout, standing, estimate, two_stage.interval(calibration), np.r_[unreviewed, queue])
    if method == "mean":
        return Result(method, list(grades), None)
    squared_error = calibration.variance + (estimate.grade - calibration.grade) ** 2
    queues = zip(layout.assignments, members(layout.assignment[queue], len(layout.assignments)), strict=True)
    return Result(
        method,
        list(grades),
        outlook=spot_checks.outlook(calibration, queue, squared_error) if len(queue) else None,
        outlooks={
            name: spot_checks.outlook(calibration, queue[own], squared_error) for name, own in queues if len(own)
        },
        marker_offsets={layout.markers[marker]: 100 * offset for marker, offset in calibration.marker_offsets.items()},
    )


def compare(course: Course, progress: Progress = silent) -> Verdict:
    """Cross-validate the methods on the course's teacher grades."""
    layout = lay_out(course)
    labelled = np.flatnonzero(layout.labelled)
    if len(labelled) < LABELS_TO_COMPARE:
        raise TooFewLabels("Comparing methods", LABELS_TO_COMPARE, len(labelled), "teacher grades of reviewed work")
    truth = _on_leads_scale(layout, two_stage.fit(layout)).teacher_mean
    # Folds are dealt by score, so that each spans the scale and names play no part.
    dealt = labelled[np.lexsort((layout.peer_mean[labelled].round(9), truth[labelled].round(9)))]
    auto, network = np.zeros(layout.size), np.zeros(layout.size)
    for fold in range(FOLDS):
        progress("Comparing the methods", fold / FOLDS)
        hidden = np.isin(np.arange(layout.size), dealt[fold::FOLDS])
        training = layout.with_labels(~hidden)
        fit = two_stage.fit(training)
        auto[hidden], network[hidden] = fit.calibration.grade[hidden], _network_grades(training, fit, silent)[hidden]
    misses = {"auto": auto - truth, "mean": layout.peer_mean - truth, "gat-siroan": network - truth}
    errors = {method: float(100 * np.sqrt(np.mean(miss[labelled] ** 2))) for method, miss in misses.items()}
    return Verdict(errors, len(labelled), best_blend(misses["auto"][labelled], misses["gat-siroan"][labelled]))


def best_blend(auto_misses: Floats, network_misses: Floats) -> float:
    """The best blend, if it beats the two-stage model by more than two standard errors; otherwise 0."""
    gains = {share: auto_misses**2 - (auto_misses + share * (network_misses - auto_misses)) ** 2 for share in BLENDS}
    clear = {share: gain.mean() for share, gain in gains.items() if gain.mean() > 2 * gain.std() / np.sqrt(len(gain))}
    return max(clear, key=clear.__getitem__, default=0.0)


def assess_reviewers(course: Course) -> list[Reviewer]:
    """Each peer reviewer's record, sorted by id."""
    from engines.grades.reviewers import assess  # SciPy's graphs are slow to import, and grading needs none.

    layout = lay_out(course)
    if not len(layout.peers):
        return []
    fit = two_stage.fit(layout)
    return assess(_on_leads_scale(layout, fit), fit.pooled)


def _on_leads_scale(layout: Layout, fit: two_stage.Fit) -> Layout:
    offsets = np.array([fit.calibration.marker_offsets.get(marker, 0.0) for marker in range(len(layout.markers))])
    scores = (layout.labels.score - offsets[layout.labels.by]).clip(0, 1)
    return replace(layout, labels=replace(layout.labels, score=scores))


def _network_grades(layout: Layout, fit: two_stage.Fit, progress: Progress) -> Floats:
    from engines.grades import gat_siroan

    # From the plain mean, one student's zeros on graded work would raise the whole class, their own work included.
    return gat_siroan.predict(_on_leads_scale(layout, fit), fit.pooled.consensus.score, gat_siroan.Recipe(), progress)
