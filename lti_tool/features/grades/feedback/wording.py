"""A review's labels, and advice to its writer, in words."""

from engines.grades.feedback import Label

LABELS = {
    Label.PROBLEM: ("Points out a problem", "good"),
    Label.SUGGESTION: ("Suggests a change", "good"),
    Label.SPECIFIC: ("Specific", "good"),
    Label.GENERIC: ("Generic", "plain"),
    Label.EMPTY: ("Empty", "plain"),
    Label.PASTED: ("Pasted", "warn"),
    Label.ABUSIVE: ("Abusive", "bad"),
    Label.CHEATING: ("Alleges cheating", "bad"),
    Label.MISMATCH: ("Words and score disagree", "warn"),
}
"""Each with its badge's style."""

ADVICE = {
    "finish": "Write every review that you are given. Each one that is missing leaves a classmate with less to go on.",
    "own_words": "Write each review afresh. Start by quoting one line of that work, and say what you think of it.",
    "write": "Add a sentence or two to each review: one thing that does not work yet, and what you would do about it.",
    "be_specific": "Point to the place that you mean, such as “the second example”, and say what happens there.",
    "suggest": "After each problem, say what to do about it: “This would be clearer if you…”.",
    "use_criteria": "Before you give a score, read that criterion again and find the part of the work that meets it.",
    "prioritise": "Go on as you are, and end each review with the one change that would improve the work most.",
}
