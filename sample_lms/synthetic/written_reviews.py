"""What the invented reviewers write. Most try to help; a few are brief, paste, write in Chinese, or go too far."""

from random import Random

from sample_lms.school.peer_work import Form, PeerAssignment, Phase, Review
from sample_lms.synthetic.cohort import Cohort

# For each criterion: its faults, the commonest first, each worded in several ways; and then what is praised.
FAULTS = {
    "Correctness": (
        (
            "The empty list is not handled, so the function crashes on it.",
            "It fails on an empty list. Add a check for that at the top.",
            "With an empty list as input I got an IndexError.",
            "if list is empty the program is crash, you should check before",
        ),
        (
            "The second function has no base case, so it never stops.",
            "I can't find a base case in the recursive call. You should add one for n == 0.",
            "The recursion never reaches its base case for negative numbers.",
        ),
    ),
    "Clarity": (
        (
            "You use the term call stack without explaining what it is.",
            "Please explain what the call stack is before you rely on it.",
            "A beginner would not know what the call stack means here.",
        ),
        (
            "The third paragraph is too long. I would split it in two.",
            "Your paragraphs run on, and shorter ones would be easier to read.",
        ),
    ),
    "Use of examples": (
        (
            "Both examples are the ones from the lecture. Try one of your own.",
            "Factorial was already in the lecture, so a new example would teach more.",
            "The examples are too close to the lecture's; I would add an original one.",
        ),
        ("Trace the example by hand, step by step.", "It would help to show each step of the example in a trace."),
    ),
    "Readability": (
        (
            "Variable names like a, b and tmp say nothing. Rename them.",
            "The one-letter variable names make the merge step hard to follow.",
            "You could give the variables in merge more descriptive names.",
        ),
    ),
    "Tests": (
        (
            "There is no test with duplicate values.",
            "Add a test in which the list has duplicates.",
            "The tests never try repeated values, which is where the merge goes wrong.",
        ),
    ),
    "Analysis": (
        (
            "You time only lists of ten items, which is too small to compare the two sorts.",
            "Measure the running time on larger lists, such as 10,000 items.",
        ),
    ),
    "What would you change?": (
        (
            "The plan is too big for four weeks. I would drop the multiplayer mode.",
            "There are too many features for the time that we have, so start with two of them.",
        ),
        ("You don't say how the data is stored.", "Decide whether the data goes in a file or in a database."),
    ),
}
PRAISE = {
    "Correctness": "I ran both functions on five inputs, and every result was right.",
    "Clarity": "The comparison with nested boxes in your opening made the idea easy to picture.",
    "Use of examples": "Your folder example shows well why a loop would be awkward.",
    "Readability": "Splitting merge into its own function keeps the sort short.",
    "Tests": "Good that you test a reversed list as well as a sorted one.",
    "Analysis": "The chart of the timings shows the quadratic growth clearly.",
    "What works?": "Starting from a text menu is a sensible first step.",
}
CHINESE = (
    "思路清楚，但是没有处理空列表的情况，建议在开头加一个判断。",
    "第二部分的变量名太简单，看不出含义，建议改成有意义的名字。",
    "开头的比喻很形象。不过例子只有一个，可以再补充一个自己想的例子。",
)
GENERIC = ("Good job!", "Looks fine to me.", "Nice work.", "Well done, keep it up.", "")
PASTED = "Overall this is a solid piece of work which covers the main points, and it is well organised. Keep going!"
ALARMING = (
    "Only an idiot would hand in this rubbish. You should quit the course.",
    "This is copied from a website, word for word. I found the same text online.",
)
PRAISE_WITH_NO_POINTS = "Excellent work, clear and correct. I enjoyed reading it."

EVERY = 12
BRIEF, PASTES, WRITES_CHINESE = 9, 10, 11
"""Places in each dozen of the class list."""


def add_written_reviews(cohort: Cohort) -> None:
    """After `add_peer_work`. No score changes. The unscored activity closes, so that authors can rate."""
    habits = {user_id: place % EVERY for place, user_id in enumerate(cohort.ability)}
    for assignment in cohort.course.all(PeerAssignment):
        random = cohort.random(f"comments on {assignment.title}")
        peers = [
            (work.author_id, review)
            for work in assignment.submissions
            for review in work.reviews
            if review.scores is not None and review.reviewer_id in habits and review.reviewer_id != work.author_id
        ]
        for author, review in peers:
            _write(assignment, author, review, habits[review.reviewer_id], random)
        lowest_first = sorted((review for _, review in peers), key=lambda review: assignment.percent(review) or 0)
        odd = {Form.RUBRIC: ALARMING, Form.ACCUMULATIVE: (PRAISE_WITH_NO_POINTS,)}.get(assignment.form, ())
        for review, text in zip(lowest_first, odd, strict=False):
            review.comment, review.criterion_comments = f"<p>{text}</p>", {}
        if assignment.form == Form.COMMENTS:
            assignment.switch_phase(cohort.course, Phase.CLOSED)


def _write(assignment: PeerAssignment, author: int, review: Review, habit: int, random: Random) -> None:
    stock = {BRIEF: GENERIC, PASTES: (PASTED,), WRITES_CHINESE: CHINESE}.get(habit)
    comments = {}
    for place, (criterion, score) in enumerate(zip(assignment.criteria, review.scores or (), strict=True)):
        name = criterion.description
        if name in FAULTS and (score < 0.85 * criterion.maximum or name not in PRAISE):
            # Each piece of work has its own fault, which its reviewers put in their own words.
            (fault,) = Random(f"{author} {name}").choices(FAULTS[name], (3, 1)[: len(FAULTS[name])])
            comments[place] = random.choice(fault)
        elif random.random() < 0.6 or place == 0:
            comments[place] = PRAISE[name]
    if stock or assignment.form == Form.RUBRIC:
        # A Workshop's rubric has no box under its criteria.
        text = random.choice(stock) if stock else " ".join(comments.values())
        review.comment = f"<p>{text}</p>" if text else ""
    else:
        review.criterion_comments = comments
