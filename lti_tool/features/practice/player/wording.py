"""The player's words."""

from engines.messages import _, pgettext
from engines.practice.rounds import Why
from engines.questions.marking import MAX_TYPED, Reason
from lti_tool.features.practice.bank.records import Complaint
from lti_tool.features.practice.player.playing import Unmarked
from lti_tool.features.practice.player.records import Mode

TITLES = {Mode.NOW: _("Practice"), Mode.MISSED: _("Retry what I missed"), Mode.REVISE: pgettext("practice", "Revision")}
WHY = {
    Why.MISSED: _("You missed this last time."),
    Why.FADING: _("You have solved this before. Do you still know it?"),
    Why.KNOWN: _("Nothing new is left here, so this is extra practice."),
    Why.FOLLOW_UP: _("Another on the same topic."),
    Why.GROUNDWORK: _("A step back, to something that the last question builds on."),
}
OBVIOUS = {(Mode.MISSED, Why.MISSED), (Mode.CATEGORY, Why.FOLLOW_UP), (Mode.CONCEPT, Why.FOLLOW_UP)}
REFUSALS = {
    Reason.UNANSWERED: _("Answer every part first, or choose “I don't know”."),
    Reason.NOT_A_NUMBER: _("Type a number, such as 12 or -3, and not a fraction or a formula."),
    Reason.THOUSANDS_SEPARATOR: _("Type the number without a thousands separator, and check its decimal mark."),
    Reason.UNIT_NOT_WANTED: _("Type the number alone, without a unit."),
    Reason.UNIT_NOT_CHOSEN: _("Choose a unit too."),
    Reason.REPEATED_ITEM: _("Use each item once."),
    Reason.TOO_LONG: _("An answer can be {most} characters at most.", most=MAX_TYPED),
    Reason.CANNOT_CHECK: _("That answer could not be checked. Try a shorter one."),
}
UNMARKED = {
    Unmarked.ANSWERED: _("You had already answered this question, perhaps in another tab. That answer stands."),
    Unmarked.WITHDRAWN: _("That question has just been changed or withdrawn, so your answer to it does not count."),
}
COMPLAINTS = {
    Complaint.WRONG_KEY: _("The answer that it gives is wrong"),
    Complaint.UNCLEAR: _("It is unclear"),
    Complaint.BROKEN: _("A picture, a formula or the layout is broken"),
}
NOTHING_TO_ASK = {
    Mode.MISSED: _("You have no missed question to retry."),
    Mode.REVISE: _("No question in the topics that you chose is open now."),
}
NOT_OPEN = _("No question there is open to you now.")
