"""The words for the grades engine's reasons, on the command line and on the pages."""

from collections.abc import Callable
from statistics import fmean

from engines.grades.records import Account, Basis, Grade, Note, Outlook, Sign, SignKind, Verdict

METHOD_NAMES = {"auto": "Automatic", "mean": "Plain mean", "gat-siroan": "GAT-SIROAN"}
SIGN_TITLES = {
    SignKind.SAME_MARK: "Same mark for all",
    SignKind.MUTUAL_HIGH_MARKS: "Mutual high marks",
    SignKind.FAR_FROM_OTHERS: "Far from other reviewers",
}
_NOTES = {
    Note.ONE_REVIEW: "One review is thin evidence.",
    Note.DISAGREEMENT: "The reviewers disagree widely.",
    Note.DISCOUNTED_REVIEW: "A review counted for less because of its writer's pattern of marks.",
    Note.STRICT_REVIEWERS: "These reviewers tend to be strict.",
    Note.GENEROUS_REVIEWERS: "These reviewers tend to be generous.",
    Note.FEW_TEACHER_GRADES: "The teacher's scale rests on few grades so far.",
}


def reason(grade: Grade) -> str:
    """Why the work has this grade. It names no reviewer, so the author may read it."""
    if grade.reason.basis is Basis.TEACHER:
        return "Graded by the teacher."
    if grade.account is None or grade.peer_mean is None:
        return "No peer has reviewed this work, so it needs the teacher's grade."
    if grade.peer_reviews == 1:
        sentences = [f"One peer review gave {grade.peer_mean:.1f}."]
    else:
        sentences = [f"{grade.peer_reviews} peer reviews average {grade.peer_mean:.1f}."]
    moves = {
        "Allowing for each reviewer's habits": _reviewed(grade.account) - grade.peer_mean,
        "Moderation against the rest of the class": grade.account.moderation,
        "Matching the teacher's scale": grade.account.shift,
    }
    sentences += [
        f"{step} {'adds' if points > 0 else 'takes off'} {abs(points):.1f}."
        for step, points in moves.items()
        if abs(points) >= 0.05
    ]
    sentences += [_NOTES[note] for note in grade.reason.notes]
    if grade.reason.basis is Basis.PEERS:
        sentences.append("No teacher grade sets the scale yet.")
    return " ".join(sentences)


def steps(account: Account) -> list[tuple[str, float]]:
    """The lines of a sum that comes to the grade, to show under a student's reviews."""
    return [
        ("The reviews, corrected and weighted", _reviewed(account)),
        ("Moderation against the rest of the class", account.moderation),
        ("Move to the teacher's scale", account.shift),
    ]


def outlook(expected: Outlook) -> str:
    now = f"A grade is typically about {expected.error_now:.1f} points from the one that you would give."
    further = "one" if expected.further_grades == 1 else expected.further_grades
    if expected.error_now - expected.error_after < 0.1:
        return f"{now} Grading the next {further} would change that little."
    return f"{now} Grading the next {further} should bring that to about {expected.error_after:.1f}."


def verdict(found: Verdict) -> str:
    tested = f"Tested on {found.teacher_grades} teacher grades, each hidden while it was predicted."
    if found.network_share:
        return f"{tested} GAT-SIROAN helped, so it makes up {found.network_share:.0%} of the automatic grade."
    return f"{tested} GAT-SIROAN did not clearly help, so the automatic grade does without it."


def marker_offset(marker: str, offset: float) -> str:
    side = "above" if offset > 0 else "below"
    return f"{marker or 'The unnamed marker'} grades about {abs(offset):.1f} points {side} the lead teacher."


def sign(found: Sign, name: Callable[[str], str] = str) -> str:
    """A sign and its evidence, for the teacher alone. `name` turns a student's id into their name."""
    evidence = found.evidence
    if found.kind is SignKind.SAME_MARK:
        others = [review.others for review in evidence]
        return (
            f"Gave {evidence[0].score:.0f} to all {len(evidence)} submissions, which other reviewers put between "
            f"{min(others):.0f} and {max(others):.0f}. The work may not have been read closely."
        )
    gap = fmean(abs(review.score - review.others) for review in evidence)
    if found.kind is SignKind.MUTUAL_HIGH_MARKS:
        return (
            f"This student and {name(found.partner or '')} marked each other's work {gap:.0f} points above its other "
            f"reviewers, on average over {len(evidence)} reviews. That can happen by chance."
        )
    return (
        f"Was {gap:.0f} points from the other reviewers, on average over {len(evidence)} reviews. "
        "They may read the criteria differently, or have seen what others missed."
    )


def _reviewed(account: Account) -> float:
    return sum(part.share * (part.score + part.correction) for part in account.contributions)
