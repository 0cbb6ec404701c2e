"""The words of the teacher's pages on the question bank."""

from engines.messages import _, ngettext, pgettext
from engines.questions.records import Kind
from lti_tool.features.practice.bank.decisions import Decision
from lti_tool.features.practice.bank.listing import State
from lti_tool.features.practice.bank.records import Change, Complaint, Flag

KINDS = {
    Kind.SINGLE_CHOICE: _("Single choice"),
    Kind.MULTIPLE_CHOICE: _("Multiple choice"),
    Kind.TRUE_FALSE: _("True or false"),
    Kind.SHORT_ANSWER: _("Short answer"),
    Kind.NUMERICAL: _("Numerical"),
    Kind.MATCHING: pgettext("question type", "Matching"),
    Kind.GAPS: _("Gaps"),
    Kind.CLOZE: _("Cloze"),
    Kind.ORDERING: pgettext("question type", "Ordering"),
    Kind.CALCULATED: _("Calculated"),
}
STATES = {
    State.OFFERED: (_("Offered"), "good"),
    State.TO_CONFIRM: (_("To confirm"), "warn"),
    State.TO_CHECK: (_("To check"), "bad"),
    State.HELD: (_("Held back"), "warn"),
    State.UNCHECKED: (_("Waiting for the quizzes to be read"), "plain"),
    State.EXCLUDED: (pgettext("question", "Excluded"), "plain"),
    State.CLOSED: (_("Not open"), "plain"),
}
"""Each with the tone of its badge."""
CHANGES = {
    Change.NEW: _("It is new in a category that you had opened."),
    Change.CHANGED: _("An import has changed it."),
    Change.MOVED: _("An import has put it in another category."),
    Change.MISSING: _("The latest export of its category no longer has it."),
}
FLAGS = {
    Flag.RESULTS: _("The results suggest that its key or its wording is wrong."),
    Flag.REPORTS: _("Several students say that its key is wrong."),
}
COMPLAINTS = {
    Complaint.WRONG_KEY: _("The key is wrong"),
    Complaint.UNCLEAR: _("It is unclear"),
    Complaint.BROKEN: _("It does not show properly"),
}
DECISIONS = {
    Decision.CONFIRM: pgettext("question", "Confirm"),
    Decision.KEEP: _("Right as it is"),
    Decision.RELEASE: _("Offer anyway"),
    Decision.EXCLUDE: pgettext("question", "Exclude"),
    Decision.INCLUDE: _("Include again"),
}
NONE_TO_SHOW = {
    State.OFFERED: _("No question is on offer. Open a category."),
    State.TO_CONFIRM: _("Nothing waits to be confirmed."),
    State.TO_CHECK: _("No question is reported or in doubt."),
    State.HELD: _("No question that you opened is held back."),
    State.EXCLUDED: _("You have excluded no question."),
}
QUIZZES_SPARED = _("“All” opens no quiz, as one may be an exam. Tick each quiz that is for practice.")
TASK_NOTES = {
    State.TO_CHECK: _("Where the key may be wrong, the question is withheld until you decide."),
    State.TO_CONFIRM: _("Students get no new or changed question until you confirm it."),
    State.HELD: _("A quiz that is not for practice has the same question."),
}


def decided(decision: Decision, count: int, name: str) -> str:
    if count == 1:
        one = {
            Decision.EXCLUDE: _("“{name}” is excluded.", name=name),
            Decision.INCLUDE: _("“{name}” is included again.", name=name),
            Decision.CONFIRM: _("“{name}” is confirmed.", name=name),
            Decision.KEEP: _("“{name}” stays as it is.", name=name),
            Decision.RELEASE: _("“{name}” is no longer held back.", name=name),
        }
        return one[decision]
    several = {
        Decision.EXCLUDE: _("{count} questions are excluded.", count=count),
        Decision.INCLUDE: _("{count} questions are included again.", count=count),
        Decision.CONFIRM: _("{count} questions are confirmed.", count=count),
        Decision.KEEP: _("{count} questions stay as they are.", count=count),
        Decision.RELEASE: _("{count} questions are no longer held back.", count=count),
    }
    return several[decision]


def opened(action: str, count: int, name: str) -> str:
    if count == 1:
        one = {
            "open": _("“{name}” is open for practice.", name=name),
            "later": _("“{name}” will open at that time.", name=name),
            "close": _("“{name}” is closed.", name=name),
            "delete": _("“{name}” is deleted.", name=name),
            "restore": _("“{name}” is restored, and closed.", name=name),
        }
        return one[action]
    several = {
        "open": _("{count} categories are open for practice.", count=count),
        "later": _("{count} categories will open at that time.", count=count),
        "close": _("{count} categories are closed.", count=count),
        "delete": _("{count} categories are deleted.", count=count),
        "restore": _("{count} categories are restored, and closed.", count=count),
    }
    return several[action]


def task(state: State, count: int) -> str:
    texts = {
        State.TO_CHECK: ngettext(
            "{count} question is reported or in doubt", "{count} questions are reported or in doubt", count
        ),
        State.TO_CONFIRM: ngettext(
            "{count} imported question waits to be confirmed", "{count} imported questions wait to be confirmed", count
        ),
        State.HELD: ngettext("{count} question is held back", "{count} questions are held back", count),
    }
    return texts[state]
