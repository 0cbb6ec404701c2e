"""Reading a survey's answers, marking them, and exporting them."""

from typing import cast

from flask import request
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from engines.comments.records import LABELS, Label
from engines.errors import UserError
from engines.messages import _, worded
from lti_tool.core.database import db
from lti_tool.features.comments import jobs, marks, search, wording
from lti_tool.features.comments.models import SurveyAnswer
from lti_tool.features.comments.topics import findings_of, heading_of, theme_choices, themes_of, titles_of, topics_of
from lti_tool.features.comments.views.common import blueprint, for_readers, open_answer, open_survey, page, reason_for
from lti_tool.features.comments.visibility import visible_surveys
from lti_tool.jobs.retrying import retry_failed
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, table_download
from lti_tool.web.names import distinct_name
from lti_tool.web.undo import require_unchanged, undo_by

FIRST_PAGE = 20


@blueprint.get("/")
@for_readers
def index() -> str:
    return page("index", visible_surveys=visible_surveys(current_person()))


@blueprint.post("/pull")
@for_readers
def pull() -> ResponseReturnValue:
    jobs.pull.enqueue(current_course().id)
    # An upload's sorting must not depend on the LMS.
    jobs.sort.enqueue(current_course().id)
    retry_failed(current_course().id, blueprint.name)
    return back()


@blueprint.get("/<int:survey_id>")
@for_readers
def overview(survey_id: int) -> str:
    visible = open_survey(survey_id)
    order = search.BY_PRIORITY if visible.own_groups_only else search.BY_RANK
    first = search.page_of_answers(visible, search.without_repeats(visible, visible.to_read_first), order, FIRST_PAGE)
    findings = findings_of(visible, most_quotes=2)
    return page("overview", visible=visible, first=first, findings=findings, titles=titles_of(visible))


@blueprint.get("/<int:survey_id>/suggestions")
@for_readers
def suggestions(survey_id: int) -> str:
    visible = open_survey(survey_id)
    suggested = search.without_repeats(visible, SurveyAnswer.suggestion & ~SurveyAnswer.junk)
    found = search.page_of_answers(visible, suggested, search.by_theme(visible))
    return page("suggestions", visible=visible, found=found, titles=titles_of(visible))


@blueprint.get("/<int:survey_id>/answers")
@for_readers
def answers(survey_id: int) -> str:
    visible = open_survey(survey_id)
    authors = search.searched_authors(visible)
    condition = search.matching(visible, request.args, authors)
    junk_hidden = not any(request.args.get(name) for name in ("q", "show", "like"))
    if junk_hidden:
        condition &= SurveyAnswer.urgent | ~SurveyAnswer.junk
    # A student's answer must not hide under a classmate's that says the same.
    with_repeats = bool(authors or request.args.get("like"))
    found = search.page_of_answers(visible, condition if with_repeats else search.without_repeats(visible, condition))
    titles, theme = titles_of(visible), "" if visible.own_groups_only else request.args.get("theme", "")
    return page(
        "answers",
        visible=visible,
        found=found,
        titles=titles,
        theme=theme,
        heading=heading_of(theme, titles),
        choices=theme_choices(visible) if theme else {},
        in_all=search.count(visible, condition) if theme else found.total,
        junk_hidden=junk_hidden,
        with_repeats=with_repeats,
    )


@blueprint.post("/<int:survey_id>/answers/<key>")
@for_readers
def mark(survey_id: int, key: str) -> ResponseReturnValue:
    """Each button states the value that it wants, so that a second click, or a colleague's, undoes nothing."""
    visible = open_survey(survey_id)
    answer = open_answer(visible, key)
    name, _equals, value = request.form.get("set", "").partition("=")
    if value not in ("yes", "no") or name not in (*LABELS, "handled"):
        raise UserError(_("Choose one of the labels."))
    kind = next((each for each in marks.Mark if each == request.form.get("kind")), marks.Mark.SHARED)
    marks.lock_answer(answer)
    require_unchanged(marks.marks_on(answer, name), _("That answer"))
    was = "yes" if getattr(answer, name) else "no"
    kind_before = marks.mark(visible, answer, name, value == "yes", kind)
    jobs.after_change(visible.survey.course_id)
    undo = undo_by(request.path, marks.marks_on(answer, name), set=f"{name}={was}", kind=kind_before)
    return back(_marked(answer, name, value == "yes"), undo=undo)


def _marked(answer: SurveyAnswer, name: str, value: bool) -> str:
    item = wording.answer_name(answer.text, covered=answer.reason is None or answer.abusive)
    if name == "handled":
        if value:
            return _("{answer} is handled. It stays under All answers.", answer=item)
        return _("{answer} is open again.", answer=item)
    label = wording.LABEL_NAMES[cast(Label, name)]
    if value:
        return _("{answer} is now labelled {label}.", answer=item, label=label)
    return _("{answer} is no longer labelled {label}.", answer=item, label=label)


@blueprint.get("/<int:survey_id>/answers.<any(csv, xlsx):suffix>")
@for_readers
def export(survey_id: int, suffix: str) -> ResponseReturnValue:
    """Every answer that the search and filters match, with repeats and junk."""
    visible = open_survey(survey_id)
    query = select(SurveyAnswer).where(
        visible.scope, search.matching(visible, request.args, search.searched_authors(visible))
    )
    rows = db.scalars(query.options(joinedload(SurveyAnswer.author)).order_by(*search.BY_PRIORITY)).all()
    survey = visible.survey
    titles = {key: worded(title) for key, title in titles_of(visible).items()}
    named = survey.details and not survey.details.anonymous
    authors = (distinct_name(row.author.id, row.author.name) if row.author else "" for row in rows)
    columns = {
        "question": [survey.questions.get(row.question, "") for row in rows],
        "text": [row.text for row in rows],
        **({"student": list(authors)} if named else {}),
        # Not under the labels' own names, or uploading this file would turn every guess into the teacher's word.
        **{f"is_{label}": [getattr(row, label) if row.reason else None for row in rows] for label in LABELS},
        "theme": [titles.get(survey.edits.resolve(row.theme), "") for row in rows],
        "all_themes": ["; ".join(titles[key] for key in themes_of(visible, row, titles)) for row in rows],
        "topics": [";".join(topics_of(visible, row)) for row in rows],
        "priority": [row.priority if row.reason else None for row in rows],
        "reason": [worded(reason_for(visible, row)) for row in rows],
        "corrected": [" ".join(row.corrected) for row in rows],
        "handled": [row.handled for row in rows],
    }
    return table_download(f"comments-{survey_id}", columns, suffix)
