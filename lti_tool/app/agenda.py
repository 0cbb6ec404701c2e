"""One list of what needs a teacher, from the features' tasks, their failed jobs and the course's notices."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from flask import url_for

from lti_tool.core.notices import Notice
from lti_tool.jobs.status import JobStatus
from lti_tool.web.feature import Card, Feature, Task, Urgency


@dataclass(frozen=True)
class Standing:
    feature: Feature
    card: Card | None
    status: JobStatus


@dataclass(frozen=True)
class Item:
    task: Task
    features: tuple[Feature, ...]
    """None of them, for a notice about the whole course."""


def agenda(standings: Sequence[Standing], notices: Sequence[Notice]) -> dict[Urgency, list[Item]]:
    """Most pressing first."""
    told = defaultdict(list)
    for notice in notices:
        told[url_for("home.index") + notice.path].append(notice)
    own = [Item(task, (each.feature,)) for each in standings if each.card for task in each.card.tasks]
    own.sort(key=lambda item: item.task.urgency)
    items = [replace(item, task=_with_notices(item.task, told.pop(item.task.url, []))) for item in own]
    items += _failures(standings)
    for url, others in told.items():
        for notice in others:
            about = tuple(each.feature for each in standings if notice.key.startswith(f"{each.feature.name}."))
            items.append(Item(Task(Urgency.NOW, notice.text, url), about))
    grouped = {urgency: [item for item in items if item.task.urgency == urgency] for urgency in Urgency}
    return {urgency: group for urgency, group in grouped.items() if group}


def _with_notices(task: Task, notices: Sequence[Notice]) -> Task:
    """A notice that leads to the same page becomes the task's second line, and makes it a step more pressing."""
    if not notices:
        return task
    urgency = Urgency(max(Urgency.NOW, task.urgency - 1))
    return replace(task, urgency=urgency, about=" ".join(notice.text for notice in notices))


def _failures(standings: Sequence[Standing]) -> list[Item]:
    """An LMS that is down fails every feature, and is one thing to put right."""
    by_cause = defaultdict(list)
    for each in standings:
        if job := each.status.failed:
            by_cause[job.error or ""].append((each.feature, job))
    items = []
    for cause, failed in by_cause.items():
        first, job = failed[0]
        text = f"{job.step} failed" if len(failed) == 1 else f"{len(failed)} features could not be brought up to date"
        task = Task(Urgency.NOW, text, url_for(f"{first.name}.index"), cause)
        items.append(Item(task, tuple(feature for feature, _ in failed)))
    return items
