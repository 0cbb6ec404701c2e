"""The player: starting a round, answering, reporting a question, and the round's summary."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from engines.messages import _
from engines.questions.marking import Invalid
from lti_tool.features.practice.bank.records import Complaint
from lti_tool.features.practice.bank.reports import MAX_COMMENT, report_question
from lti_tool.features.practice.player import goals, wording
from lti_tool.features.practice.player.playing import Overtaken, PlayedRound, Unmarked
from lti_tool.features.practice.player.records import Mode
from lti_tool.features.practice.player.starting import start_round
from lti_tool.features.practice.player.summary import summarise
from lti_tool.features.practice.views.common import blueprint, page
from lti_tool.features.practice.views.images import image_url
from lti_tool.features.practice.views.student import own_widget
from lti_tool.features.practice.widget import widget_of
from lti_tool.web.access import current_person, for_students
from lti_tool.web.feature import without_job_status
from lti_tool.web.forms import notify, text_field

_MAX_LANGUAGE = 20
_TRIES = 5


@blueprint.post("/mine/rounds")
@for_students
def new_round() -> ResponseReturnValue:
    """A button names a category, a concept or a mode."""
    for mode in (Mode.CATEGORY, Mode.CONCEPT):
        if mode in request.form:
            return begin(mode, request.form[mode])
    if (name := request.form.get("mode", "")) not in list(Mode):
        raise UserError(_("Choose what to practise."))
    return begin(Mode(name))


def begin(mode: Mode, subject: str = "") -> ResponseReturnValue:
    student = current_person()
    language = (student.language or request.accept_languages.best or "en")[:_MAX_LANGUAGE]
    number = start_round(student, widget_of(student), mode, subject, language)
    if number is None:
        return _home(wording.NOTHING_TO_ASK.get(mode, wording.NOT_OPEN))
    return redirect(url_for(".play", round_id=number, q=1), 303)


@blueprint.get("/mine/rounds/<int:round_id>")
@for_students
@without_job_status
def play(round_id: int) -> ResponseReturnValue:
    """Question `q` with its feedback, if it has been answered. Otherwise the question that waits, or the summary."""
    return _in_round(round_id, _show)


@blueprint.post("/mine/rounds/<int:round_id>")
@for_students
def answer(round_id: int) -> ResponseReturnValue:
    """The reply has the feedback and the next question. It needs no redirect, since sending it again does no harm."""
    response = {} if "give_up" in request.form else request.form.to_dict(flat=False)

    def take(played: PlayedRound) -> ResponseReturnValue:
        outcome = played.answer(_number(), request.form.get("question", type=int), response)
        if isinstance(outcome, Invalid):
            return _show(played, invalid=outcome, given=response)
        return _show(played, unmarked=outcome)

    return _in_round(round_id, take)


@blueprint.post("/mine/rounds/<int:round_id>/report")
@for_students
def report(round_id: int) -> ResponseReturnValue:
    complaint, comment = request.form.get("complaint", ""), text_field("comment", _("Your comment"), MAX_COMMENT)
    if complaint not in wording.COMPLAINTS:
        raise UserError(_("Choose what is wrong with the question."))

    def take(played: PlayedRound) -> ResponseReturnValue:
        shown = played.shown(_number())
        if shown and shown.turn.asked.question == request.form.get("question", type=int):
            report_question(current_person().id, shown.turn.asked.question, Complaint(complaint), comment)
            notify(_("Thank you. Your teacher has your report, and you won't get that question until they decide."))
        else:
            notify(_("That question has already left your round."))
        return redirect(url_for(".play", round_id=round_id, q=_number()), 303)

    return _in_round(round_id, take)


def _in_round(round_id: int, work: Callable[[PlayedRound], ResponseReturnValue]) -> ResponseReturnValue:
    for _unused in range(_TRIES):
        played = PlayedRound.load(current_person(), round_id, image_url)
        if played is None:
            return _home(_("That round is over. The answers that you gave in it are kept."))
        with suppress(Overtaken):
            return work(played)
    abort(429)


def _show(played: PlayedRound, unmarked: Unmarked | None = None, **refusal: Any) -> ResponseReturnValue:
    played.keep_asking()
    number, waiting = _number(), len(played.answered) + 1
    note = wording.UNMARKED.get(unmarked) if unmarked else None
    if 0 < number < waiting:
        upcoming = played.shown(waiting) if number + 1 == waiting else None
        return _page("round", played, number=number, done=played.shown(number), asked=upcoming, note=note)
    if not played.finished:
        return _page("round", played, number=waiting, asked=played.shown(waiting), note=note, **refusal)
    if not played.answered:
        return _home(wording.NOT_OPEN)
    student, widget = current_person(), own_widget()
    goal = goals.goal_of(student) if played.mode == Mode.REVISE else None
    summary, readiness = summarise(student, played, widget.progress), goal and goals.readiness(student, goal)
    return _page("summary", played, widget=widget, summary=summary, readiness=readiness, note=note)


def _number() -> int:
    return request.args.get("q", 0, type=int)


def _page(template: str, played: PlayedRound, **values: Any) -> str:
    return page(f"player/{template}", played=played, words=wording, max_comment=MAX_COMMENT, **values)


def _home(message: str) -> ResponseReturnValue:
    notify(message)
    return redirect(url_for(".mine"), 303)
