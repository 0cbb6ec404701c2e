"""One list of what needs a teacher, from the features' tasks, their failed jobs and the course's notices."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from flask import url_for

from engines.messages import _, ngettext, sentences
from lti_tool.core.notices import Notice
from lti_tool.jobs.status import JobStatus
from lti_tool.web.feature import Card, Feature, Task, Urgency


@dataclass(frozen=True)
class FeatureState:
    feature: Feature
    card: Card | None
    status: JobStatus


@dataclass(frozen=True)
class AgendaItem:
    task: Task
    features: tuple[Feature, ...]
    """None of them, for a notice about the whole course."""


def agenda(states: Sequence[FeatureState], notices: Sequence[Notice]) -> dict[Urgency, list[AgendaItem]]:
    """Most pressing first."""
    told = defaultdict(list)
    for notice in notices:
        told[url_for("home.index") + notice.path].append(notice)
    own = [AgendaItem(task, (each.feature,)) for each in states if each.card for task in each.card.tasks]
    own.sort(key=lambda item: item.task.urgency)
    items = [replace(item, task=_with_notices(item.task, told.pop(item.task.url, []))) for item in own]
    items += _failures(states)
    for url, others in told.items():
        for notice in others:
            about = tuple(each.feature for each in states if notice.key.startswith(f"{each.feature.name}."))
            items.append(AgendaItem(Task(Urgency.NOW, notice.text, url), about))
    grouped = {urgency: [item for item in items if item.task.urgency == urgency] for urgency in Urgency}
    return {urgency: group for urgency, group in grouped.items() if group}


def _with_notices(task: Task, notices: Sequence[Notice]) -> Task:
    """A notice that leads to the same page becomes the task's second line, and makes it a step more pressing."""
    if not notices:
        return task
    urgency = Urgency(max(Urgency.NOW, task.urgency - 1))
    return replace(task, urgency=urgency, about=sentences(*(notice.text for notice in notices)))


def _failures(states: Sequence[FeatureState]) -> list[AgendaItem]:
    """An LMS that is down fails every feature, and is one thing to put right."""
    by_cause = defaultdict(list)
    for each in states:
        if job := each.status.failed:
            by_cause[job.error or ""].append((each.feature, job))
    items = []
    for cause, failed in by_cause.items():
        first, job = failed[0]
        several = ngettext(
            "{count} feature could not be brought up to date",
            "{count} features could not be brought up to date",
            len(failed),
        )
        text = _("{step} failed", step=job.step) if len(failed) == 1 else several
        task = Task(Urgency.NOW, text, url_for(f"{first.name}.index"), cause)
        items.append(AgendaItem(task, tuple(feature for feature, _job in failed)))
    return items
