"""A review's labels, and advice to its writer, in words."""

from engines.grades.feedback import Label
from engines.messages import _, pgettext

LABELS = {
    Label.PROBLEM: (_("Points out a problem"), "good"),
    Label.SUGGESTION: (_("Suggests a change"), "good"),
    Label.SPECIFIC: (pgettext("grades", "Specific"), "good"),
    Label.GENERIC: (pgettext("grades", "Generic"), "plain"),
    Label.EMPTY: (pgettext("grades", "Empty"), "plain"),
    Label.PASTED: (_("Pasted"), "warn"),
    Label.ABUSIVE: (_("Abusive"), "bad"),
    Label.CHEATING: (_("Alleges cheating"), "bad"),
    Label.MISMATCH: (_("Words and score disagree"), "warn"),
}
"""Each with its badge's style."""

ADVICE = {
    "finish": _(
        "Write every review that you are given. Each one that is missing leaves a classmate with less to go on."
    ),
    "own_words": _("Write each review afresh. Start by quoting one line of that work, and say what you think of it."),
    "write": _(
        "Add a sentence or two to each review: one thing that does not work yet, and what you would do about it."
    ),
    "be_specific": _("Point to the place that you mean, such as “the second example”, and say what happens there."),
    "suggest": _("After each problem, say what to do about it: “This would be clearer if you…”."),
    "use_criteria": _(
        "Before you give a score, read that criterion again and find the part of the work that meets it."
    ),
    "prioritise": _("Go on as you are, and end each review with the one change that would improve the work most."),
}
