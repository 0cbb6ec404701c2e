"""The concept map's reasons in words, for the command and the pages."""

from collections.abc import Sequence

from engines.concepts.records import Edge, Lesson, Reason, Verdict

METHOD_NAMES = {"auto": "Automatic", "hypercprl": "HyperCPRL"}

_REASONS = {
    Reason.TEACHER: "You set this link.",
    Reason.ATLAS: "The atlas, our model-written map of common subjects, puts “{prerequisite}” before “{concept}”.",
    Reason.IN_NAME: "The name “{concept}” builds on “{prerequisite}”.",
    Reason.DEFINES: "The definition of “{concept}” uses “{prerequisite}”.",
    Reason.EXPLAINS: "The material that teaches “{concept}” uses “{prerequisite}”.",
    Reason.EARLIER: "“{prerequisite}” is taught first.",
    Reason.TOGETHER: "A sentence names both.",
    Reason.MEANING: "No passage links them: this rests on their names, their company in the text, and any answers.",
}


def reasons(edge: Edge) -> list[str]:
    return [_REASONS[reason].format(prerequisite=edge.prerequisite, concept=edge.concept) for reason in edge.reasons]


def confidence(edge: Edge) -> str:
    if edge.by_teacher:
        return "Set by you"
    return "Likely" if edge.probability >= 0.75 else "Possible" if edge.probability >= 0.5 else "A guess"


def evidence(edge: Edge) -> str:
    """The reasons and the passages, as one cell of a table."""
    return " ".join([*reasons(edge), *(f"[{passage.document}] “{passage.excerpt}”" for passage in edge.passages)])


def question(edge: Edge) -> str:
    return f"Must students know “{edge.prerequisite}” before “{edge.concept}”?"


def cycle(names: Sequence[str]) -> str:
    return f"“{names[0]}” cannot come before “{names[1]}”, because that would close a cycle: {' → '.join(names)}."


def early_use(lesson: Lesson) -> str:
    """Empty unless the concept is used before it is taught."""
    if not (lesson.used_earlier and lesson.taught):
        return ""
    return f"“{lesson.concept}” is used in {lesson.used_earlier.document}, before {lesson.taught.document} teaches it."


def verdict(verdict: Verdict) -> str:
    scores = (
        f"On {verdict.answers:,} answers, each hidden in turn, a yes outranked a no {verdict.auto_auc:.0%} of the time "
        f"with the automatic method, and {verdict.hypercprl_auc:.0%} with HyperCPRL."
    )
    if not verdict.hypercprl_share:
        return f"{scores} HyperCPRL does not clearly help here, so it is left out."
    return (
        f"{scores} Giving HyperCPRL a weight of {verdict.hypercprl_share:.0%} raises that to {verdict.blend_auc:.0%}."
    )
