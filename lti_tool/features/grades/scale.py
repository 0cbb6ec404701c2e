"""Where an activity's scale comes from: teacher grades anywhere in the course count towards it."""

from dataclasses import dataclass

from engines.messages import _, ngettext, sentences
from lti_tool.core.courses import Person
from lti_tool.features.grades import wording
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.rows import activities_of, may_open
from lti_tool.features.grades.standing import NEGLIGIBLE_CHANGE


@dataclass(frozen=True)
class ScaleNote:
    text: str
    warns: bool


def scale_note(activity: Activity, viewer: Person) -> ScaleNote | None:
    if activity.class_shift is None:
        return None
    shift = wording.class_shift(activity.points(activity.class_shift) or 0)
    others = [each for each in activities_of(activity.course_id) if each.calibrating_grades and each.id != activity.id]
    if not others:
        return ScaleNote(shift, False)
    titles = (_("“{title}”", title=each.details.title) if may_open(viewer, each) else None for each in others)
    named = [title or _("an activity that you can't open") for title in dict.fromkeys(titles)]
    here, elsewhere = activity.calibrating_grades, sum(each.calibrating_grades for each in others)
    if here:
        source = _(
            "That rests on {here} here and {elsewhere} in {titles}.", here=here, elsewhere=elsewhere, titles=named
        )
        return ScaleNote(sentences(shift, source), False)
    source = ngettext(
        "No grade of yours sets the scale here, so it comes from your {count} grade in {titles}.",
        "No grade of yours sets the scale here, so it comes from your {count} grades in {titles}.",
        elsewhere,
        titles=named,
    )
    warns = abs(activity.class_shift) >= NEGLIGIBLE_CHANGE
    advice = _("If you would mark this activity differently, mark a few of its submissions first.") if warns else None
    return ScaleNote(sentences(source, shift, advice), warns)
