"""Whether a student may attempt a quiz, and see its results: its dates, overrides, access rules and review options."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engines.messages import _, sentences
from lti_tool.core.roster import Member
from lti_tool.lms.moodle.modules import Module
from lti_tool.lms.moodle.restrictions import SECTION, Condition, Restriction, StudentFacts
from lti_tool.lms.quizzes import ONLY_AFTER_FIRST, Availability, Quiz, Scoring

Record = Mapping[str, Any]
_IMMEDIATELY_AFTER, _LATER_WHILE_OPEN, _AFTER_CLOSE = 0x1000, 0x100, 0x10
_IMMEDIATE_SECONDS = 120
_MARK_AND_MAXIMUM = 2
_REVIEW_OPTIONS = ("reviewattempt", "reviewmarks", "reviewmaxmarks")
_SETTINGS = ("timeopen", "timeclose", "attempts", "delay1", "delay2", *_REVIEW_OPTIONS)
_OVERRIDDEN = ("userid", "groupid", "timeopen", "timeclose", "attempts")
_GRADE_METHODS = {1: Scoring.HIGHEST, 2: Scoring.AVERAGE, 3: Scoring.FIRST, 4: Scoring.LAST}
_HARMLESS_RULES = {
    "openclosedate",
    "numattempts",
    "timelimit",
    "delaybetweenattempts",
    "securewindow",
    "offlineattempts",
}
_LOCKS = {
    "password": _("It needs a password."),
    "ipaddress": _("It opens only from certain networks."),
    "seb": _("It needs Safe Exam Browser."),
}
_UNKNOWN_RESTRICTIONS = {
    SECTION: _("Its section is restricted or hidden, and Moodle does not say for whom."),
    "grouping": _("It is restricted to a grouping, and Moodle does not say who is in it."),
    "profile": _("It is restricted by a profile field."),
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
        rules = repr([[settings.get(name) for name in _SETTINGS], overrides, self.restriction, self._scoring.name])
        digest = hashlib.sha256(rules.encode()).hexdigest()[:16]
        unknown = [leaf for leaf in self.restriction.leaves() if _why_unknown(leaf)]
        return Quiz(
            str(settings["id"]),
            module.title,
            module.url,
            module.visible,
            module.groups,
            digest,
            self._obstacle(),
            sentences(*sorted(set(map(_why_unknown, unknown)))) or None,
            repr(unknown) if unknown else "",
            self._scoring.risk(limited=all(self._attempt_limits)),
            self._grade_note(),
            settings.get("sumgrades"),
        )

    @property
    def _scoring(self) -> Scoring:
        settings = self.module.settings
        return _GRADE_METHODS.get(settings["grademethod"], Scoring.UNKNOWN) if settings["grade"] else Scoring.UNGRADED

    @property
    def _attempt_limits(self) -> list[int]:
        """The quiz's own and its overrides'. 0 means no limit."""
        limits = (each.get("attempts") for each in (self.module.settings, *self.overrides))
        return [limit for limit in limits if limit is not None]

    def _grade_note(self) -> str | None:
        if self._scoring == Scoring.HIGHEST and any(self._attempt_limits) and not all(self._attempt_limits):
            return _("It is graded, so it is suggested only to students whose attempts are unlimited.")
        return ONLY_AFTER_FIRST if self._scoring == Scoring.FIRST else None

    @property
    def hides_review_options(self) -> bool:
        """Moodle lists them only while the service account itself could start the quiz, so never once it has closed."""
        return "reviewattempt" not in self.module.settings

    @property
    def depends_on_groups(self) -> bool:
        overridden = any(each.get("groupid") for each in self.overrides)
        return overridden or any(leaf["type"] == "group" for leaf in self.restriction.leaves())

    def may_attempt(self, student: Member, attempts: Sequence[Record], facts: StudentFacts) -> Availability | None:
        effective, settings, now = self._effective_settings(student), self.module.settings, facts.now
        if (
            self._obstacle()
            or effective["password"]
            or now < effective["timeopen"]
            or 0 < effective["timeclose"] <= now
        ):
            return None
        attempted = any(attempt["state"] == "finished" for attempt in attempts)
        if not self._scoring.is_safe(effective["attempts"] > 0, attempted):
            return None
        started = [attempt for attempt in attempts if attempt["state"] != "notstarted"]
        if started and started[-1]["state"] != "inprogress":
            delay = settings.get("delay1" if len(started) == 1 else "delay2")
            if delay is None and "quizaccess_delaybetweenattempts" in self.access_rules:
                return None
            if 0 < effective["attempts"] <= len(started) or (delay and now < started[-1]["timefinish"] + delay):
                return None
        return _ending_by(self._availability(facts), effective["timeclose"])

    def may_review(
        self, student: Member, attempts: Sequence[Record], facts: StudentFacts, combined: Record | None
    ) -> Availability | None:
        """`combined` is Moodle's summary of the options for this student's attempts, where it hides the options."""
        closes = self._effective_settings(student)["timeclose"]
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
        return _ending_by(self._availability(facts), 0 if lasts else closes) if released else None

    def _shows_marks(self, when: int) -> bool:
        return all(self.module.settings[option] & when for option in _REVIEW_OPTIONS)

    def _availability(self, facts: StudentFacts) -> Availability | None:
        admitted = self.restriction.admits(facts)
        # A condition that we usually can decide is not one that the teacher has been asked to vouch for.
        usual = (Restriction((leaf,)).admits(facts) for leaf in self.restriction.leaves() if not _why_unknown(leaf))
        if not self.module.visible or admitted is False or (admitted is None and None in usual):
            return None
        return Availability(self.restriction.next_date(facts.now), conditional=admitted is None)

    def _effective_settings(self, student: Member) -> dict[str, Any]:
        """A student's own override comes first, then the most generous of their groups'. 0 means no limit."""
        own = [each for each in self.overrides if str(each.get("userid")) == student.id]
        shared = [each for each in self.overrides if str(each.get("groupid")) in student.groups]
        effective: dict[str, Any] = {"password": any(each.get("password") for each in (*own, *shared))}
        for name, generous in (("timeopen", min), ("timeclose", max), ("attempts", max)):
            levels = ([each[name] for each in level if each.get(name) is not None] for level in (own, shared))
            values = next(filter(None, levels), [self.module.settings[name]])
            effective[name] = 0 if 0 in values else generous(values)
        return effective

    def _obstacle(self) -> str | None:
        if self.module.settings.get("hasquestions") == 0:
            return _("It has no questions.")
        locks = sorted({name.removeprefix("quizaccess_") for name in self.access_rules} - _HARMLESS_RULES)
        return (
            _LOCKS.get(locks[0], _("It has an access rule that CourseLens does not know ({rule}).", rule=locks[0]))
            if locks
            else None
        )


def _why_unknown(leaf: Condition) -> str:
    """Why we can never decide this condition; empty if we usually can."""
    if leaf["type"] == "completion" and leaf["cm"] < 0:
        return _("It waits for “the previous activity”. Name that activity in the restriction instead.")
    if leaf["type"] in ("date", "group", "completion", "grade"):
        return ""
    return _UNKNOWN_RESTRICTIONS.get(
        leaf["type"], _("It has a restriction that CourseLens does not know ({kind}).", kind=leaf["type"])
    )


def _ending_by(availability: Availability | None, at: float) -> Availability | None:
    return availability and replace(availability, until=min(filter(None, (availability.until, at)), default=None))
