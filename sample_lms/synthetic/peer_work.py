"""Three peer-reviewed assignments, with the reviewers and the loose ends that a real class has."""

from dataclasses import dataclass
from random import Random

from sample_lms.school.gradebook import Column
from sample_lms.school.peer_work import (
    REVIEWING,
    WORK,
    Criterion,
    Form,
    Level,
    PeerAssignment,
    Phase,
    Review,
    Submission,
)
from sample_lms.school.records import GroupMode
from sample_lms.synthetic.cohort import DAY, TERM_START, Cohort

REVIEWS_EACH = 4
TEACHER_ASSESSMENTS = 6

# Places in the class list. The first student is an ordinary one, so that their pages have something to show.
FRIENDS = (1, 2)
PENALISED, WITH_FEEDBACK, WITH_WEIGHTLESS_REVIEW, WITH_ONE_REVIEW, WITH_NO_REVIEW, ABSENT, BLIND = range(3, 10)
EVERY = 40
"""One student in so many hands nothing in, and one gives full marks without looking."""


@dataclass(frozen=True)
class ReviewerModel:
    """How someone marks, in percentage points."""

    bias: float
    noise: float


def add_peer_work(cohort: Cohort) -> None:
    new_id = cohort.school.new_id
    aspects = (("Correctness", 10, 2), ("Clarity", 10, 1), ("Use of examples", 5, 1))
    essay = PeerAssignment(
        id=new_id(),
        module_id=new_id(),
        title="Essay: recursion explained",
        description="Explain recursion to a classmate who missed the lecture, with two examples of your own.",
        section=3,
        form=Form.ACCUMULATIVE,
        criteria=[Criterion(new_id(), *aspect) for aspect in aspects],
        phase=Phase.EVALUATION,
    )
    levels = list(enumerate(("Missing", "Weak", "Adequate", "Good", "Excellent"), start=1))
    program = PeerAssignment(
        id=new_id(),
        module_id=new_id(),
        title="Code review: sorting",
        description="Write insertion sort and merge sort, test both, and compare their running times.",
        section=4,
        form=Form.RUBRIC,
        criteria=[
            Criterion(new_id(), name, len(levels), levels=[Level(new_id(), *level) for level in levels])
            for name in ("Correctness", "Readability", "Tests", "Analysis")
        ],
        phase=Phase.ASSESSMENT,
        max_points=50,
        max_reviewing_points=15,
        decimals=2,
        group_mode=GroupMode.SEPARATE,
    )
    proposal = PeerAssignment(
        id=new_id(),
        module_id=new_id(),
        title="Project idea: comments only",
        description="Describe the program that you would like to build. Classmates comment and give no scores.",
        section=2,
        form=Form.COMMENTS,
        criteria=[Criterion(new_id(), question, 100) for question in ("What works?", "What would you change?")],
        phase=Phase.EVALUATION,
        max_points=4,
        max_reviewing_points=2,
    )

    habits = _reviewer_models(cohort)
    for assignment in (essay, program, proposal):
        marking = _Marking(cohort, assignment, habits)
        marking.hand_in_and_review()
        if assignment is essay:
            marking.add_teacher_work()
        if assignment.phase >= Phase.EVALUATION:
            assignment.recalculate()
        cohort.course.activities.append(assignment)
        cohort.course.columns += [
            Column(new_id(), f"{assignment.title} (submission)", assignment.max_points, assignment.id, WORK),
            Column(
                new_id(), f"{assignment.title} (assessment)", assignment.max_reviewing_points, assignment.id, REVIEWING
            ),
        ]


def _reviewer_models(cohort: Cohort) -> dict[int, ReviewerModel]:
    random = cohort.random("habits")
    fair, lenient, harsh, noisy = ReviewerModel(4, 5), ReviewerModel(16, 5), ReviewerModel(-13, 5), ReviewerModel(4, 16)
    kinds = random.choices((fair, lenient, harsh, noisy), weights=(60, 18, 12, 10), k=len(cohort.ability))
    habits = {
        user_id: ReviewerModel(100, 0)
        if place % EVERY == BLIND
        else ReviewerModel(kind.bias + random.gauss(0, 3), kind.noise)
        for place, (user_id, kind) in enumerate(zip(cohort.ability, kinds, strict=True))
    }
    return {**habits, cohort.course.teacher.id: ReviewerModel(0, 2)}


class _Marking:
    def __init__(self, cohort: Cohort, assignment: PeerAssignment, habits: dict[int, ReviewerModel]) -> None:
        self.cohort, self.assignment, self.habits = cohort, assignment, habits
        self.random: Random = cohort.random(assignment.title)
        self.students = list(cohort.ability)
        self.quality = {
            user_id: min(97, 68 + 11 * ability + self.random.gauss(0, 7)) for user_id, ability in cohort.ability.items()
        }
        self.work: dict[int, Submission] = {}

    def hand_in_and_review(self) -> None:
        due = TERM_START + 21 * DAY * self.assignment.section
        for place, user_id in enumerate(self.students):
            if place % EVERY != ABSENT or user_id == self.students[-1]:
                title = f"{self.assignment.title.partition(':')[0]} by {self.cohort.school.users[user_id].given_name}"
                text = f"<p>Synthetic work, standing in for an answer to: {self.assignment.description}</p>"
                handed_in_at = due - self.random.randrange(3 * DAY)
                self.work[user_id] = Submission(self.cohort.school.new_id(), user_id, title, text, handed_in_at)
        self.assignment.submissions = list(self.work.values())

        # Reviewers stand in a ring, so that everyone gives as many reviews as they get.
        ring = self.random.sample(list(self.work), len(self.work))
        unwritten = 0.12 if self.assignment.phase == Phase.ASSESSMENT else 0.05
        for place, author in enumerate(ring):
            peers = [ring[(place + step) % len(ring)] for step in range(1, REVIEWS_EACH + 1)]
            written = sum(self.random.random() > unwritten for _ in peers)
            self._allocate(author, peers, max(written, 3))
            if self.assignment.form == Form.ACCUMULATIVE:
                self._review(author, author, favour=8)

    def _allocate(self, author: int, peers: list[int], written: int) -> None:
        first, second = (self.students[place] for place in FRIENDS)
        friend = {first: second, second: first}.get(author)
        if friend:
            self._review(author, friend, favour=35)
            peers, written = [peer for peer in peers if peer != friend][: REVIEWS_EACH - 1], REVIEWS_EACH
        written = {self.students[WITH_ONE_REVIEW]: 1, self.students[WITH_NO_REVIEW]: 0}.get(author, written)
        for peer in peers[:written]:
            self._review(author, peer)
        self.work[author].reviews += [Review(self.cohort.school.new_id(), peer) for peer in peers[written:]]

    def _review(self, author: int, reviewer: int, favour: float = 0) -> Review:
        habit = self.habits[reviewer]
        impression = self.quality[author] + habit.bias + favour + self.random.gauss(0, habit.noise)
        scores = [self._score(each, impression + self.random.gauss(0, 6)) for each in self.assignment.criteria]
        review = Review(self.cohort.school.new_id(), reviewer, scores)
        self.work[author].reviews.append(review)
        return review

    @staticmethod
    def _score(criterion: Criterion, percent: float) -> float:
        return criterion.minimum + round((criterion.maximum - criterion.minimum) * min(max(percent, 0), 100) / 100)

    def add_teacher_work(self) -> None:
        teacher = self.cohort.course.teacher.id
        ordinary = [user_id for user_id in self.students[BLIND:-1] if user_id in self.work]
        for author in self.random.sample(ordinary, min(TEACHER_ASSESSMENTS, len(self.students) // 5)):
            self._review(author, teacher).weight = 4

        late = self.work[self.students[PENALISED]]
        late.override, late.overridden_by = 40, teacher
        late.feedback = "<p>Handed in four days late, so the grade is capped at 40%.</p>"
        praised = self.work[self.students[WITH_FEEDBACK]]
        praised.feedback = "<p>Your second example is a good one. Trace it by hand too.</p>"

        mistaken = self.work[self.students[WITH_WEIGHTLESS_REVIEW]].reviews[0]
        mistaken.scores, mistaken.weight = [0 for _ in self.assignment.criteria], 0
        mistaken.feedback = "<p>The file opens for me.</p>"
