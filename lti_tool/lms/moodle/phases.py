"""A Workshop's phases, and what each means for a teacher who wants to publish."""

from enum import IntEnum

from engines.messages import _, pgettext


class Phase(IntEnum):
    SETUP = 10
    SUBMISSION = 20
    ASSESSMENT = 30
    EVALUATION = 40
    CLOSED = 50


STAGES = {
    Phase.SETUP: _("Setup phase"),
    Phase.SUBMISSION: _("Submission phase"),
    Phase.ASSESSMENT: _("Assessment phase"),
    Phase.EVALUATION: _("Evaluation phase"),
    Phase.CLOSED: pgettext("phase", "Closed"),
}

_TOO_EARLY = _(
    "Moodle takes grades only while a Workshop is in its grading evaluation phase. When the reviews are in, "
    "open the Workshop in Moodle and choose “Switch to the evaluation phase”. Students can't add or change "
    "reviews after that."
)
_STAGED = _(
    "Grades go into the Workshop as overrides, which students don't see yet. To release them, open the "
    "Workshop in Moodle, click “Re-calculate grades”, and then choose “Close workshop”."
)
_TOO_LATE = _(
    "The Workshop is closed: students can see its grades, and Moodle takes no changes. To change them, open "
    "the Workshop in Moodle and choose “Switch to the evaluation phase”, publish here, and then close it "
    "again."
)
_UNDO_OPEN = _("You can undo this until the Workshop is closed. After that, it must be reopened first.")
_UNDO_CLOSED = _(
    "To undo, open the Workshop in Moodle and choose “Switch to the evaluation phase”, undo here, and then "
    "close it again. The gradebook keeps the present grades until you do."
)
_CORRECTING = _(
    "The Workshop is closed, and stays so. A grade that is published goes straight into the gradebook, "
    "where its student sees it."
)
_UNDO_ANY_TIME = _("You can undo this even after the Workshop is closed. Students see an undo then at once.")

REOPEN = _("Open the Workshop in Moodle and choose “Switch to the evaluation phase”. The gradebook keeps its grades.")
CLOSE_AGAIN = _("In the Workshop, choose “Close workshop”. A corrected grade needs no “Re-calculate grades”.")
NOT_CLOSED = _("Moodle does not let CourseLens, or the teacher who asked for it, switch this Workshop's phase.")
COMMENTS_ONLY = _(
    "This Workshop's grading strategy is “Comments”: reviewers write feedback and give no scores, and "
    "Moodle awards 100% to all work that was reviewed. There is nothing to adjust. For scores, choose "
    "“Accumulative grading” or “Rubric” in a Workshop's settings before the reviews start."
)
WORTH_NOTHING = _(
    "This Workshop's “Grade for submission” is 0, so it has no grade to set. Give it points in its settings "
    "in Moodle, or publish to a gradebook column."
)


def write_note(phase: Phase, corrects: bool = False) -> str:
    """`corrects`: the plugin lets us change a grade in a closed Workshop."""
    return {Phase.EVALUATION: _STAGED, Phase.CLOSED: _CORRECTING if corrects else _TOO_LATE}.get(phase, _TOO_EARLY)


def undo_note(phase: Phase, corrects: bool) -> str:
    if corrects and phase >= Phase.EVALUATION:
        return _UNDO_ANY_TIME
    return _UNDO_CLOSED if phase == Phase.CLOSED else _UNDO_OPEN
