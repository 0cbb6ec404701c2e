"""Whether a student may attempt a quiz, and see its results: its dates, overrides, access rules and review options."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lti_tool.core.roster import Member
from lti_tool.lms.moodle.modules import Module
from lti_tool.lms.moodle.restrictions import SECTION, Condition, Facts, Restriction
from lti_tool.lms.quizzes import Leave, Quiz

Record = Mapping[str, Any]
_IMMEDIATELY_AFTER, _LATER_WHILE_OPEN, _AFTER_CLOSE = 0x1000, 0x100, 0x10
_IMMEDIATE_SECONDS = 120
_MARK_AND_MAXIMUM = 2
_REVIEW_OPTIONS = ("reviewattempt", "reviewmarks", "reviewmaxmarks")
_SETTINGS = ("timeopen", "timeclose", "attempts", "delay1", "delay2", *_REVIEW_OPTIONS)
_OVERRIDDEN = ("userid", "groupid", "timeopen", "timeclose", "attempts")
_HARMLESS_RULES = {
    "openclosedate",
    "numattempts",
    "timelimit",
    "delaybetweenattempts",
    "securewindow",
    "offlineattempts",
}
_LOCKS = {
    "password": "It needs a password.",
    "ipaddress": "It opens only from certain networks.",
    "seb": "It needs Safe Exam Browser.",
}
_DOUBTS = {
    SECTION: "Its section is restricted or hidden, and Moodle does not say for whom.",
    "grouping": "It is restricted to a grouping, and Moodle does not say who is in it.",
    "profile": "It is restricted by a profile field.",
}


@dataclass(frozen=True)
class QuizRules:
    module: Module
    restriction: Restriction
    access_rules: Sequence[str]
    overrides: Sequence[Record]

    def quiz(self) -> Quiz:
        module, settings = self.module, self.module.settings
        overrides = [[*map(each.get, _OVERRIDDEN), bool(each.get("password"))] for each in self.overrides]
        rules = repr([[settings.get(name) for name in _SETTINGS], overrides, self.restriction])
        digest = hashlib.sha256(rules.encode()).hexdigest()[:16]
        doubted = [leaf for leaf in self.restriction.leaves() if _doubt(leaf)]
        return Quiz(
            str(settings["id"]),
            module.title,
            module.url,
            module.visible,
            module.groups,
            digest,
            self._obstacle(),
            " ".join(sorted(set(map(_doubt, doubted)))) or None,
            repr(doubted) if doubted else "",
        )

    @property
    def hides_review_options(self) -> bool:
        """Moodle lists them only while the service account itself could start the quiz, so never once it has closed."""
        return "reviewattempt" not in self.module.settings

    @property
    def goes_by_groups(self) -> bool:
        overridden = any(each.get("groupid") for each in self.overrides)
        return overridden or any(leaf["type"] == "group" for leaf in self.restriction.leaves())

    def may_attempt(self, student: Member, attempts: Sequence[Record], facts: Facts) -> Leave | None:
        terms, settings, now = self._terms(student), self.module.settings, facts.now
        if self._obstacle() or terms["password"] or now < terms["timeopen"] or 0 < terms["timeclose"] <= now:
            return None
        started = [attempt for attempt in attempts if attempt["state"] != "notstarted"]
        if started and started[-1]["state"] != "inprogress":
            delay = settings.get("delay1" if len(started) == 1 else "delay2")
            if delay is None and "quizaccess_delaybetweenattempts" in self.access_rules:
                return None
            if 0 < terms["attempts"] <= len(started) or (delay and now < started[-1]["timefinish"] + delay):
                return None
        return _ending(self._entry(facts), terms["timeclose"])

    def may_review(
        self, student: Member, attempts: Sequence[Record], facts: Facts, combined: Record | None
    ) -> Leave | None:
        """`combined` is Moodle's summary of the options for this student's attempts, where it hides the options."""
        closes = self._terms(student)["timeclose"]
        closed = 0 < closes <= facts.now
        just_finished = any(facts.now < attempt["timefinish"] + _IMMEDIATE_SECONDS for attempt in attempts)
        # Those two minutes have options of their own, which may show less than the later ones, or more.
        if just_finished and not closed and (self.hides_review_options or not self._shows_marks(_IMMEDIATELY_AFTER)):
            return None
        if self.hides_review_options:
            shown = {option["name"]: option["value"] for option in (combined or {}).get("alloptions", ())}
            # It omits whether the attempt can be opened at all, but the settings form allows these only if it can.
            opens = any(shown.get(name) for name in ("feedback", "generalfeedback", "rightanswer"))
            released, lasts = opens and shown.get("marks") == _MARK_AND_MAXIMUM, closed
        else:
            # What shows only for the two minutes after an attempt is not counted as released.
            lasts = self._shows_marks(_AFTER_CLOSE)
            released = lasts if closed else self._shows_marks(_LATER_WHILE_OPEN)
        return _ending(self._entry(facts), 0 if lasts else closes) if released else None

    def _shows_marks(self, when: int) -> bool:
        return all(self.module.settings[option] & when for option in _REVIEW_OPTIONS)

    def _entry(self, facts: Facts) -> Leave | None:
        admitted = self.restriction.admits(facts)
        # A condition that we usually can decide is not one that the teacher has been asked to vouch for.
        usual = (Restriction((leaf,)).admits(facts) for leaf in self.restriction.leaves() if not _doubt(leaf))
        if not self.module.visible or admitted is False or (admitted is None and None in usual):
            return None
        return Leave(self.restriction.next_date(facts.now), doubtful=admitted is None)

    def _terms(self, student: Member) -> dict[str, Any]:
        """A student's own override comes first, then the most generous of their groups'. 0 means no limit."""
        own = [each for each in self.overrides if str(each.get("userid")) == student.id]
        shared = [each for each in self.overrides if str(each.get("groupid")) in student.groups]
        terms: dict[str, Any] = {"password": any(each.get("password") for each in (*own, *shared))}
        for name, generous in (("timeopen", min), ("timeclose", max), ("attempts", max)):
            levels = ([each[name] for each in level if each.get(name) is not None] for level in (own, shared))
            values = next(filter(None, levels), [self.module.settings[name]])
            terms[name] = 0 if 0 in values else generous(values)
        return terms

    def _obstacle(self) -> str | None:
        if self.module.settings.get("hasquestions") == 0:
            return "It has no questions."
        locks = sorted({name.removeprefix("quizaccess_") for name in self.access_rules} - _HARMLESS_RULES)
        return (
            _LOCKS.get(locks[0], f"It has an access rule that CourseLens does not know ({locks[0]}).")
            if locks
            else None
        )


def _doubt(leaf: Condition) -> str:
    """Why we can never decide this condition; empty if we usually can."""
    if leaf["type"] == "completion" and leaf["cm"] < 0:
        return "It waits for “the previous activity”. Name that activity in the restriction instead."
    if leaf["type"] in ("date", "group", "completion", "grade"):
        return ""
    return _DOUBTS.get(leaf["type"], f"It has a restriction that CourseLens does not know ({leaf['type']}).")


def _ending(leave: Leave | None, at: float) -> Leave | None:
    return leave and replace(leave, until=min(filter(None, (leave.until, at)), default=None))
