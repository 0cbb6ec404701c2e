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
