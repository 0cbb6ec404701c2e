"""Comment triage in words, for the command and the pages alike."""

from engines.comments.records import LABEL_OF_METHOD, Kind, Label, Reason, Trial, Verdict

LABEL_NAMES: dict[Label, str] = {
    "negative": "Negative overall",
    "complaint": "Complaint",
    "junk": "Junk",
    "urgent": "Urgent",
    "suggestion": "Suggestion",
    "abusive": "Abusive",
}
METHOD_NAMES = {
    "auto": "Automatic",
    "bert-gcn": "BERT with a graph network, for junk",
    "textcnn-fdc": "TextCNN with deviation compensation, for negative comments",
}
DISTRESS_NOTE = (
    "The distress flag is unvalidated and is no safety system: it will miss people who need help. "
    "Follow your institution's procedure."
)
UNTUNED_NOTE = "The shipped weights do not fit the encoder that is set, so these labels are rougher."

_QUOTED = 40
_KIND_PHRASES = {
    Kind.DISTRESS: "a sign of distress",
    Kind.URGENT: "in need of a reply or of action",
    Kind.COMPLAINT: "a complaint",
    Kind.SUGGESTION: "a suggestion",
    Kind.ABUSIVE: "abusive",
    Kind.OTHER: "neither a complaint nor a request",
    Kind.JUNK: "junk",
    Kind.NOTHING: "a way of saying “nothing to add”",
}


def reason(why: Reason) -> str:
    if why.kind is Kind.EMPTY:
        return "Left empty."
    confidence = "Very likely" if why.chance >= 0.9 else "Probably" if why.chance >= 0.7 else "Possibly"
    # Nothing has measured how often this flag is right, so it claims no more.
    confidence = "Possibly" if why.kind is Kind.DISTRESS else confidence
    sentences = [f"{'Marked by staff as' if why.by_teacher else confidence} {_KIND_PHRASES[why.kind]}."]
    if why.copies > 1:
        sentences.append(f"{why.copies:,} answers say this.")
    if why.theme_size > why.copies:
        sentences.append(f"Its theme has {why.theme_size:,} comments.")
    return " ".join(sentences)


def answer_name(text: str, covered: bool) -> str:
    """How a notice starts that is about one answer."""
    words = " ".join(text.split())
    return "The covered answer" if covered else f"“{words[:_QUOTED]}{'…' * (len(words) > _QUOTED)}”"


def verdict(result: Verdict) -> str:
    return " ".join(map(_trial, result.trials))


def _trial(trial: Trial) -> str:
    outcome = {0.0: "is not used: it did not clearly help", 1.0: "is used"}.get(trial.share, "is blended in")
    return (
        f"On {trial.labelled:,} {LABEL_OF_METHOD[trial.method]} labels, F1 was {trial.auto_f1:.2f} for auto, "
        f"{trial.method_f1:.2f} for {trial.method} and {trial.blend_f1:.2f} for a blend, so {trial.method} {outcome}."
    )
