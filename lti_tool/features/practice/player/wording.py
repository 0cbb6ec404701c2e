"""The player's words."""

from engines.practice.rounds import Why
from engines.questions.marking import MAX_TYPED, Reason
from lti_tool.features.practice.bank.records import Complaint
from lti_tool.features.practice.player.playing import Unmarked
from lti_tool.features.practice.player.records import Mode

TITLES = {Mode.NOW: "Practice", Mode.MISSED: "Retry what I missed", Mode.REVISE: "Revision"}
WHY = {
    Why.MISSED: "You missed this last time.",
    Why.FADING: "You have solved this before. Do you still know it?",
    Why.KNOWN: "Nothing new is left here, so this is extra practice.",
    Why.FOLLOW_UP: "Another on the same topic.",
    Why.GROUNDWORK: "A step back, to something that the last question builds on.",
}
OBVIOUS = {(Mode.MISSED, Why.MISSED), (Mode.CATEGORY, Why.FOLLOW_UP), (Mode.CONCEPT, Why.FOLLOW_UP)}
REFUSALS = {
    Reason.UNANSWERED: "Answer every part first, or choose “I don't know”.",
    Reason.NOT_A_NUMBER: "Type a number, such as 12 or -3, and not a fraction or a formula.",
    Reason.THOUSANDS_SEPARATOR: "Type the number without a thousands separator, and check its decimal mark.",
    Reason.UNIT_NOT_WANTED: "Type the number alone, without a unit.",
    Reason.UNIT_NOT_CHOSEN: "Choose a unit too.",
    Reason.REPEATED_ITEM: "Use each item once.",
    Reason.TOO_LONG: f"An answer can be {MAX_TYPED} characters at most.",
    Reason.CANNOT_CHECK: "That answer could not be checked. Try a shorter one.",
}
UNMARKED = {
    Unmarked.ANSWERED: "You had already answered this question, perhaps in another tab. That answer stands.",
    Unmarked.WITHDRAWN: "That question has just been changed or withdrawn, so your answer to it does not count.",
}
COMPLAINTS = {
    Complaint.WRONG_KEY: "The answer that it gives is wrong",
    Complaint.UNCLEAR: "It is unclear",
    Complaint.BROKEN: "A picture, a formula or the layout is broken",
}
NOTHING_TO_ASK = {
    Mode.MISSED: "You have no missed question to retry.",
    Mode.REVISE: "No question in the topics that you chose is open now.",
}
NOT_OPEN = "No question there is open to you now."
