"""`courselens grades --feedback`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from engines.grades.feedback import FLAGS
from lti_tool.cli.output import check_outputs, save
from lti_tool.cli.reading import tell_uses
from lti_tool.cli.terminal import out, print_rows, progress_bar
from lti_tool.core.documents.lines import shortened
from lti_tool.core.spreadsheets import Overrides
from lti_tool.core.wording import counted
from lti_tool.features.grades.feedback import files
from lti_tool.features.grades.feedback.wording import LABELS

SHOWN, SHOWN_CHARACTERS = 10, 200


def describe_feedback(source: Path, overrides: Overrides, max_score: float | None, output: Path | None) -> None:
    with progress_bar("Reading the file") as progress:
        check_outputs([output], [source])
        reviews, uses = files.read_reviews(source, overrides, max_score)
        tell_uses(source.name, uses)
        files.describe(reviews, progress)
        if output:
            save(output, files.review_columns(reviews), progress)
    if not output:
        _summarise(reviews)


def _summarise(reviews: Sequence[files.FileReview]) -> None:
    counts = Counter(label for review in reviews for label in review.labels)
    rows = ((name, counts[label]) for label, (name, _) in LABELS.items())
    print_rows(("Label", "Reviews"), rows, counted(len(reviews), "written review"))
    flagged = [review for review in reviews if review.labels.intersection(FLAGS)]
    flagged.sort(key=lambda review: [flag not in review.labels for flag in FLAGS])
    if flagged:
        shown = (
            (each.assignment, each.submission, each.grader, _flags(each), shortened(each.text, SHOWN_CHARACTERS))
            for each in flagged[:SHOWN]
        )
        print_rows(("Assignment", "Submission", "Grader", "Why", "Comment"), shown, "Look at these first")
    out.print()
    out.print("A program chose these labels, and it makes mistakes. Add -o feedback.xlsx (or .csv) for every review.")


def _flags(review: files.FileReview) -> str:
    return ", ".join(LABELS[flag][0] for flag in FLAGS if flag in review.labels)
