"""Comment triage in words, for the command and the pages alike."""

from engines.comments.records import LABEL_OF_METHOD, Kind, Label, Reason, Trial, Verdict
from engines.messages import _, pgettext, sentences

LABEL_NAMES: dict[Label, str] = {
    "negative": pgettext("survey answer", "Negative overall"),
    "complaint": pgettext("survey answer", "Complaint"),
    "junk": pgettext("survey answer", "Junk"),
    "urgent": pgettext("survey answer", "Urgent"),
    "suggestion": pgettext("survey answer", "Suggestion"),
    "abusive": pgettext("survey answer", "Abusive"),
}
METHOD_NAMES = {
    "auto": _("Automatic"),
    "bert-gcn": _("BERT with a graph network, for junk"),
    "textcnn-fdc": _("TextCNN with deviation compensation, for negative comments"),
}
DISTRESS_NOTE = _(
    "The distress flag is unvalidated and is no safety system: it will miss people who need help. "
    "Follow your institution's procedure."
)
UNTUNED_NOTE = _("The shipped weights do not fit the encoder that is set, so these labels are rougher.")

_QUOTED = 40
_REASONS = {
    Kind.URGENT: (
        _("Marked by staff as in need of a reply or of action."),
        _("Very likely in need of a reply or of action."),
        _("Probably in need of a reply or of action."),
        _("Possibly in need of a reply or of action."),
    ),
    Kind.COMPLAINT: (
        _("Marked by staff as a complaint."),
        _("Very likely a complaint."),
        _("Probably a complaint."),
        _("Possibly a complaint."),
    ),
    Kind.SUGGESTION: (
        _("Marked by staff as a suggestion."),
        _("Very likely a suggestion."),
        _("Probably a suggestion."),
        _("Possibly a suggestion."),
    ),
    Kind.ABUSIVE: (
        _("Marked by staff as abusive."),
        _("Very likely abusive."),
        _("Probably abusive."),
        _("Possibly abusive."),
    ),
    Kind.OTHER: (
        _("Marked by staff as neither a complaint nor a request."),
        _("Very likely neither a complaint nor a request."),
        _("Probably neither a complaint nor a request."),
        _("Possibly neither a complaint nor a request."),
    ),
    Kind.JUNK: (_("Marked by staff as junk."), _("Very likely junk."), _("Probably junk."), _("Possibly junk.")),
    Kind.NOTHING: (
        _("Marked by staff as a way of saying “nothing to add”."),
        _("Very likely a way of saying “nothing to add”."),
        _("Probably a way of saying “nothing to add”."),
        _("Possibly a way of saying “nothing to add”."),
    ),
}
"""If staff marked it, and then from the surest guess to the least sure."""


def reason(why: Reason) -> str:
    return sentences(
        _main_reason(why),
        _("{count} answers say this.", count=why.copies) if why.copies > 1 else None,
        _("Its theme has {count} comments.", count=why.theme_size) if why.theme_size > why.copies else None,
    )


def _main_reason(why: Reason) -> str:
    if why.kind is Kind.EMPTY:
        return pgettext("survey answer", "Left empty.")
    if why.kind is Kind.DISTRESS:
        # Nothing has measured how often this flag is right, so it claims no more.
        return _("Marked by staff as a sign of distress.") if why.by_teacher else _("Possibly a sign of distress.")
    marked, very_likely, probably, possibly = _REASONS[why.kind]
    return (
        marked if why.by_teacher else very_likely if why.chance >= 0.9 else probably if why.chance >= 0.7 else possibly
    )


def answer_name(text: str, covered: bool) -> str:
    """How a notice starts that is about one answer."""
    words = " ".join(text.split())
    return _("The covered answer") if covered else _("“{name}”", name=words[:_QUOTED] + "…" * (len(words) > _QUOTED))


def verdict(result: Verdict) -> str:
    return sentences(*map(_trial, result.trials))


def _trial(trial: Trial) -> str:
    scores = _(
        "On {count} labels for “{label}”, F1 was {auto:.2f} for auto, "
        "{alone:.2f} for {method} and {blend:.2f} for a blend.",
        count=trial.labelled,
        label=LABEL_NAMES[LABEL_OF_METHOD[trial.method]],
        method=trial.method,
        auto=trial.auto_f1,
        alone=trial.method_f1,
        blend=trial.blend_f1,
    )
    outcomes = {
        0.0: _("So {method} is not used: it did not clearly help.", method=trial.method),
        1.0: _("So {method} is used.", method=trial.method),
    }
    return sentences(scores, outcomes.get(trial.share, _("So {method} is blended in.", method=trial.method)))
