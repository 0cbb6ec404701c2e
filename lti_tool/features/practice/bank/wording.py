"""The words of the teacher's pages on the question bank."""

from engines.questions.records import Kind
from lti_tool.core.wording import counted
from lti_tool.features.practice.bank.decisions import Decision
from lti_tool.features.practice.bank.listing import State
from lti_tool.features.practice.bank.records import Change, Complaint, Flag

KINDS = {
    Kind.SINGLE_CHOICE: "Single choice",
    Kind.MULTIPLE_CHOICE: "Multiple choice",
    Kind.TRUE_FALSE: "True or false",
    Kind.SHORT_ANSWER: "Short answer",
    Kind.NUMERICAL: "Numerical",
    Kind.MATCHING: "Matching",
    Kind.GAPS: "Gaps",
    Kind.CLOZE: "Cloze",
    Kind.ORDERING: "Ordering",
    Kind.CALCULATED: "Calculated",
}
STATES = {
    State.OFFERED: ("Offered", "good"),
    State.TO_CONFIRM: ("To confirm", "warn"),
    State.TO_CHECK: ("To check", "bad"),
    State.HELD: ("Held back", "warn"),
    State.UNCHECKED: ("Waiting for the quizzes to be read", "plain"),
    State.EXCLUDED: ("Excluded", "plain"),
    State.CLOSED: ("Not open", "plain"),
}
"""Each with the tone of its badge."""
CHANGES = {
    Change.NEW: "It is new in a category that you had opened.",
    Change.CHANGED: "An import has changed it.",
    Change.MOVED: "An import has put it in another category.",
    Change.MISSING: "The latest export of its category no longer has it.",
}
FLAGS = {
    Flag.RESULTS: "The results suggest that its key or its wording is wrong.",
    Flag.REPORTS: "Several students say that its key is wrong.",
}
COMPLAINTS = {
    Complaint.WRONG_KEY: "The key is wrong",
    Complaint.UNCLEAR: "It is unclear",
    Complaint.BROKEN: "It does not show properly",
}
DECISIONS = {
    Decision.CONFIRM: "Confirm",
    Decision.KEEP: "Right as it is",
    Decision.RELEASE: "Offer anyway",
    Decision.EXCLUDE: "Exclude",
    Decision.INCLUDE: "Include again",
}
NONE_TO_SHOW = {
    State.OFFERED: "No question is on offer. Open a category.",
    State.TO_CONFIRM: "Nothing waits to be confirmed.",
    State.TO_CHECK: "No question is reported or in doubt.",
    State.HELD: "No question that you opened is held back.",
    State.EXCLUDED: "You have excluded no question.",
}
_DECIDED = {
    Decision.EXCLUDE: ("“{name}” is excluded.", "{count:,} questions are excluded."),
    Decision.INCLUDE: ("“{name}” is included again.", "{count:,} questions are included again."),
    Decision.CONFIRM: ("“{name}” is confirmed.", "{count:,} questions are confirmed."),
    Decision.KEEP: ("“{name}” stays as it is.", "{count:,} questions stay as they are."),
    Decision.RELEASE: ("“{name}” is no longer held back.", "{count:,} questions are no longer held back."),
}
_OPENINGS = {
    "open": ("“{name}” is open for practice.", "{count:,} categories are open for practice."),
    "later": ("“{name}” will open at that time.", "{count:,} categories will open at that time."),
    "close": ("“{name}” is closed.", "{count:,} categories are closed."),
    "delete": ("“{name}” is deleted.", "{count:,} categories are deleted."),
    "restore": ("“{name}” is restored, and closed.", "{count:,} categories are restored, and closed."),
}
_TASKS = {
    State.TO_CHECK: ("question is reported or in doubt", "questions are reported or in doubt"),
    State.TO_CONFIRM: ("imported question waits to be confirmed", "imported questions wait to be confirmed"),
    State.HELD: ("question is held back", "questions are held back"),
}
QUIZZES_SPARED = " “All” opens no quiz, as one may be an exam. Tick each quiz that is for practice."
TASK_NOTES = {
    State.TO_CHECK: "Where the key may be wrong, the question is withheld until you decide.",
    State.TO_CONFIRM: "Students get no new or changed question until you confirm it.",
    State.HELD: "A quiz that is not for practice has the same question.",
}


def decided(decision: Decision, count: int, name: str) -> str:
    return _DECIDED[decision][count != 1].format(name=name, count=count)


def opened(action: str, count: int, name: str) -> str:
    return _OPENINGS[action][count != 1].format(name=name, count=count)


def task(state: State, count: int) -> str:
    return counted(count, *_TASKS[state])
