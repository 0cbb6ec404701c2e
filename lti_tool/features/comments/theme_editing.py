"""A teacher's changes to a survey's themes. Titles and moves show at once, and the next sorting does the rest."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import select, update

from engines.comments.records import Kind, Remark
from engines.comments.taxonomy import Stance
from engines.comments.theme_keys import Side, side_of, topic_of
from engines.errors import UserError
from engines.messages import _, worded
from lti_tool.core.database import db
from lti_tool.features.comments.findings import all_titles
from lti_tool.features.comments.models import StoredSurvey, SurveyAnswer
from lti_tool.features.comments.storage import lock
from lti_tool.features.comments.topics import filed_under, subjects_of, titles_of
from lti_tool.features.comments.visibility import VisibleSurvey

MAX_OWN_TOPICS = 30
Moves = Mapping[str, bool | None]
"""By a theme's key: put in, taken out, or left to the engine."""


def lock_edits(survey: StoredSurvey) -> None:
    lock(survey.id)
    db.refresh(survey, ["edits"])


def _with(values: Mapping[str, str], key: str, value: str) -> dict[str, str]:
    """A blank value removes the key."""
    return {name: each for name, each in {**values, key: value}.items() if each}


def _keep_subjects(visible: VisibleSurvey, *keys: str) -> None:
    """With more answers, clustering may no longer find a theme that the teacher has worked on."""
    edits, kept = visible.survey.edits, {key: word for key, word in subjects_of(visible).items() if key in keys}
    visible.survey.edits = replace(edits, subjects=edits.subjects | kept)


def rename(visible: VisibleSurvey, key: str, title: str) -> None:
    """A blank title gives it its own again."""
    if title == worded(all_titles(replace(visible.survey.edits, titles={}), subjects_of(visible))[key]):
        # Saved as the form showed it. As a title of the teacher's, it would stay in their language for everyone.
        title = ""
    _keep_subjects(visible, key)
    visible.survey.edits = replace(visible.survey.edits, titles=_with(visible.survey.edits.titles, key, title))


def merge(visible: VisibleSurvey, key: str, into: str) -> None:
    """A blank `into` separates it again."""
    if into and side_of(into) is not side_of(key):
        raise UserError(_("Praise and criticism can't be merged."))
    if into and _leads_to(visible.survey.edits.merges, into, key):
        raise UserError(_("Those two are one theme already."))
    _keep_subjects(visible, key, into)
    visible.survey.edits = replace(visible.survey.edits, merges=_with(visible.survey.edits.merges, key, into))


def _leads_to(merges: Mapping[str, str], start: str, key: str) -> bool:
    while start != key and start in merges:
        start = merges[start]
    return start == key


def name_topic(visible: VisibleSurvey, key: str, name: str) -> None:
    """Add or rename a topic of the teacher's own. A blank name removes it, and leaves the moves into it for an Undo."""
    edits = visible.survey.edits
    others = [title for other, title in titles_of(visible).items() if "." not in other and other != key]
    if name.casefold() in (spelling.casefold() for title in others for spelling in (title, worded(title))):
        raise UserError(_("There is already a topic named “{name}”.", name=name))
    if not name and key in map(topic_of, (*edits.merges, *edits.merges.values())):
        raise UserError(_("This topic is merged with another theme. Separate them first."))
    if len(own_topics := _with(edits.own_topics, key, name)) > MAX_OWN_TOPICS:
        raise UserError(_("A survey can have {limit} topics of your own at most.", limit=MAX_OWN_TOPICS))
    visible.survey.edits = replace(edits, own_topics=own_topics)


def can_be_moved(answer: SurveyAnswer) -> bool:
    return answer.reason is not None and answer.reason.kind not in (Kind.DISTRESS, Kind.JUNK, Kind.NOTHING, Kind.EMPTY)


def _corrected_repeats(answer: SurveyAnswer) -> list[SurveyAnswer]:
    repeats = select(SurveyAnswer).where(answer.with_repeats, SurveyAnswer.corrections.is_not(None))
    return list(db.scalars(repeats.order_by(SurveyAnswer.id)))


def moves_of(answer: SurveyAnswer, *keys: str) -> Moves:
    """What staff have said about it, or about a repeat of it, and these themes."""
    given = {key: inside for each in _corrected_repeats(answer) for key, inside in (each.corrections or {}).items()}
    return {key: given.get(key) for key in keys}


def move(visible: VisibleSurvey, answer: SurveyAnswer, moves: Moves) -> None:
    """For a locked answer and its repeats. Only this one stores it, as with a label."""
    _keep_subjects(visible, *moves)
    for each in _corrected_repeats(answer):
        each.corrections = {key: value for key, value in (each.corrections or {}).items() if key not in moves} or None
    said = {key: inside for key, inside in moves.items() if inside is not None}
    answer.corrections = {**(answer.corrections or {}), **said} or None

    remarks = [each for each in answer.remarks if each.theme not in said]
    for key in (key for key, inside in said.items() if inside):
        stance = Stance.PRAISE if side_of(key) is Side.PRAISE else Stance.COMPLAINT
        # Which part makes the point is for the engine to find.
        remarks.append(Remark(topic_of(key), stance, key, 0, 0))
    db.execute(update(SurveyAnswer).where(answer.with_repeats).values(filed_under=filed_under(remarks)))
    answer.remarks = tuple(remarks)
