"""The concept map's reasons in words, for the command and the pages."""

from collections.abc import Sequence

from engines.concepts.records import Edge, Lesson, Reason, Verdict
from engines.messages import _, pgettext, sentences

METHOD_NAMES = {"auto": _("Automatic"), "hypercprl": "HyperCPRL"}


def _reason(reason: Reason, prerequisite: str, concept: str) -> str:
    match reason:
        case Reason.TEACHER:
            return _("You set this link.")
        case Reason.ATLAS:
            return _(
                "The atlas, our model-written map of common subjects, puts “{prerequisite}” before “{concept}”.",
                prerequisite=prerequisite,
                concept=concept,
            )
        case Reason.IN_NAME:
            return _("The name “{concept}” builds on “{prerequisite}”.", concept=concept, prerequisite=prerequisite)
        case Reason.DEFINES:
            return _("The definition of “{concept}” uses “{prerequisite}”.", concept=concept, prerequisite=prerequisite)
        case Reason.EXPLAINS:
            return _(
                "The material that teaches “{concept}” uses “{prerequisite}”.",
                concept=concept,
                prerequisite=prerequisite,
            )
        case Reason.EARLIER:
            return _("“{prerequisite}” is taught first.", prerequisite=prerequisite)
        case Reason.TOGETHER:
            return _("A sentence names both.")
        case Reason.MEANING:
            return _("No passage links them. This rests on their names, the words around them, and any answers.")


def reasons(edge: Edge) -> str:
    return sentences(*(_reason(reason, edge.prerequisite, edge.concept) for reason in edge.reasons))


def confidence(edge: Edge) -> str:
    if edge.by_teacher:
        return pgettext("link", "Set by you")
    if edge.is_likely:
        return pgettext("link", "Likely")
    return pgettext("link", "A guess") if edge.is_guess else pgettext("link", "Possible")


def evidence(edge: Edge) -> str:
    """The reasons and the passages, as one cell of a table."""
    return " ".join([reasons(edge), *(f"[{passage.document}] “{passage.excerpt}”" for passage in edge.passages)])


def pair(prerequisite: str, concept: str) -> str:
    return _("“{prerequisite}” before “{concept}”", prerequisite=prerequisite, concept=concept)


def question(edge: Edge) -> str:
    return _(
        "Must students know “{prerequisite}” before “{concept}”?", prerequisite=edge.prerequisite, concept=edge.concept
    )


def cycle(names: Sequence[str]) -> str:
    return _(
        "“{prerequisite}” cannot come before “{concept}”, because that would close a cycle: {cycle}.",
        prerequisite=names[0],
        concept=names[1],
        cycle=" → ".join(names),
    )


def early_use(lesson: Lesson) -> str:
    """Empty unless the concept is used before it is taught."""
    if not (lesson.used_earlier and lesson.taught):
        return ""
    return f"“{lesson.concept}” is used in {lesson.used_earlier.document}, before {lesson.taught.document} teaches it."


def verdict(verdict: Verdict) -> str:
    scores = _(
        "On {answers} answers, each hidden in turn, a yes outranked a no {auto:.0%} of the time "
        "with the automatic method, and {hypercprl:.0%} with HyperCPRL.",
        answers=verdict.answers,
        auto=verdict.auto_auc,
        hypercprl=verdict.hypercprl_auc,
    )
    if not verdict.hypercprl_share:
        return sentences(scores, _("HyperCPRL does not clearly help here, so it is left out."))
    blend = _(
        "Giving HyperCPRL a weight of {weight:.0%} raises that to {blend:.0%}.",
        weight=verdict.hypercprl_share,
        blend=verdict.blend_auc,
    )
    return sentences(scores, blend)
