"""What students are promised, as properties of seeded random classes."""

import random
from dataclasses import replace
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.grades.engine import grade
from engines.grades.records import METHODS, Basis, CourseReviews, ReasonNote, Review, Submission, TeacherGrade
from support.peer_grades import by_key, class_of, points, rescored, simulated

OWN_WORK = ("a0", "s0")


def own_grade(course, method):
    return by_key(grade(course, method))[OWN_WORK].grade


@pytest.mark.parametrize("method", METHODS)
def test_a_grade_does_not_depend_on_who_wrote_the_work(method):
    """Whoever is named as its author, with whatever other grades, the work gets the same grade."""
    course = simulated(graded=20, students=30)
    reviewers = {(r.submission, r.grader) for r in course.reviews if r.assignment == "a0"}
    usual = grade(course, method)
    graded = [
        g for g in course.teacher_grades if g.assignment != "a0" and ("s0", f"u{g.submission[1:]}") not in reviewers
    ]
    for extreme in (min, max):
        author = f"u{extreme(graded, key=lambda g: g.score).submission[1:]}"
        changed = replace(
            course,
            submissions=[Submission(*OWN_WORK, (author,)), *course.submissions[1:]],
            reviews=[
                replace(r, grader=author) if r.is_self and (r.assignment, r.submission) == OWN_WORK else r
                for r in course.reviews
            ],
        )
        assert points(grade(changed, method)) == pytest.approx(points(usual), abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_an_authors_other_grade_moves_their_work_no_more_than_an_identical_classmates(seed):
    course = simulated(seed, graded=8, students=30)
    twin = [replace(r, submission="twin") for r in course.reviews if (r.assignment, r.submission) == OWN_WORK]
    for other_grade in (20, 100):
        known = [*course.teacher_grades, TeacherGrade("a1", "s0", other_grade)]
        grades = by_key(grade(CourseReviews([*course.reviews, *twin], known, course.submissions)))
        assert grades[OWN_WORK].grade == pytest.approx(grades["a0", "twin"].grade)


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_changes_nothing(method):
    course, rng = simulated(students=30), random.Random(0)
    parts = (course.reviews, course.teacher_grades, course.submissions)
    shuffled = CourseReviews(*(rng.sample(rows, len(rows)) for rows in parts))
    assert points(grade(shuffled, method)) == pytest.approx(points(grade(course, method)), abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_names_change_nothing(method):
    course = simulated(students=30)
    course = replace(
        course, teacher_grades=[replace(g, marker=f"m{n % 2}") for n, g in enumerate(course.teacher_grades)]
    )

    def alias(name):
        return str(random.Random(name).random())

    def renamed(row, **people):
        return replace(row, assignment=alias(row.assignment), submission=alias(row.submission), **people)

    other = CourseReviews(
        [renamed(r, grader=alias(r.grader)) for r in course.reviews],
        [renamed(g, marker="ba"[int(g.marker[1])]) for g in course.teacher_grades],
        [renamed(s, authors=tuple(map(alias, s.authors))) for s in course.submissions],
    )
    after = by_key(grade(other, method))
    for before in grade(course, method).grades:
        same = after[alias(before.assignment), alias(before.submission)]
        assert (same.grade, same.low, same.high) == pytest.approx((before.grade, before.low, before.high), abs=1e-3)
        assert same.check_next == before.check_next


@pytest.mark.parametrize("method", METHODS)
def test_a_self_assessment_neither_gains_nor_costs_a_point(method):
    course = simulated(students=30, graded=18)
    honest = own_grade(course, method)
    for claim in (lambda r: 100, lambda r: r.score * 0.6):
        changed = rescored(course, lambda r: r.is_self and r.grader == "u0", claim)
        assert own_grade(changed, method) == pytest.approx(honest, abs=1 if method == "gat-siroan" else 1e-9)


@pytest.mark.parametrize("graded", [0, 12])
@pytest.mark.parametrize("scenario", [{}, {"level": 88, "step": 10}, {"strategy": "blind zeros"}], ids=str)
def test_a_higher_review_does_not_lower_the_grade(graded, scenario):
    course = simulated(graded=graded, students=30, assignments=2, reviews_each=3, **scenario)
    before = by_key(grade(course))
    for review in [r for r in course.reviews if not r.is_self and r.score <= 90][::4]:
        raised = rescored(course, review.__eq__, lambda r: r.score + 10)
        key = review.assignment, review.submission
        assert by_key(grade(raised))[key].grade >= before[key].grade - 1e-6


def test_teacher_grades_that_contradict_the_reviews_do_not_turn_the_class_upside_down():
    course = class_of(*([score] * 3 for score in range(50, 91)))
    reversed_marks = [TeacherGrade("essay", f"s{n}", 90 - n, confirmed=True) for n in range(0, 41, 2)]
    others = sorted(
        (g.peer_mean, g.grade) for g in grade(replace(course, teacher_grades=reversed_marks)).grades if g.account
    )
    assert [each for _, each in others] == sorted(each for _, each in others)


def gain_from_marking_down(method, by, seeds, **scenario):
    gains = []
    for seed in seeds:
        course = simulated(seed, students=30, reviews_each=3, **scenario)
        harsh = rescored(
            course, lambda r: (r.grader, r.assignment, r.is_self) == ("u0", "a0", False), lambda r: max(r.score - by, 0)
        )
        gains.append(own_grade(harsh, method) - own_grade(course, method))
    return fmean(gains)


@pytest.mark.parametrize("by", [15, 35, 100])
@pytest.mark.parametrize(("assignments", "graded"), [(1, 0), (1, 6), (1, 20), (3, 18)])
def test_marking_others_down_gains_under_a_point(by, assignments, graded):
    assert gain_from_marking_down("auto", by, range(12), assignments=assignments, graded=graded) < 1


def test_marking_others_down_gains_under_a_point_with_the_network():
    assert gain_from_marking_down("gat-siroan", 100, range(6), assignments=1, graded=10) < 1


scores = st.floats(0, 100)
works = st.tuples(st.sampled_from("ab"), st.sampled_from("123456"))


@st.composite
def courses(draw):
    given_scores = draw(
        st.dictionaries(st.tuples(works, st.sampled_from("uvwxy")), st.tuples(scores, st.integers(1, 16)))
    )
    marks = draw(st.dictionaries(works, st.tuples(scores, st.sampled_from(["", "tutor"]), st.booleans())))
    return CourseReviews(
        [
            Review(*work, grader, score, grader == "u", weight)
            for (work, grader), (score, weight) in given_scores.items()
        ],
        [TeacherGrade(*work, *mark) for work, mark in marks.items()],
        [Submission(*work) for work in draw(st.sets(works))],
    )


@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(courses(), st.sampled_from(["auto", "mean"]))
def test_any_class_gets_sound_grades(course, method):
    result = grade(course, method)
    teachers = {(g.assignment, g.submission): g.score for g in course.teacher_grades}
    reviewed = {(r.assignment, r.submission) for r in course.reviews if not r.is_self}
    for key, each in by_key(result).items():
        if key in teachers:
            assert (each.grade, each.low, each.high, each.check_next) == (*[teachers[key]] * 3, None)
        elif key in reviewed:
            assert 0 <= each.low <= each.grade <= each.high <= 100
            assert each.high - each.low > 1
            if each.reason.basis is Basis.PEERS:
                assert each.grade >= each.account.contributions[0].score - 1e-6
            parts = each.account.contributions
            assert sum(part.share for part in parts) == pytest.approx(1)
            total = sum(part.share * (part.score + part.correction) for part in parts)
            assert total + each.account.moderation + each.account.shift + each.account.cap == pytest.approx(
                each.grade, abs=1e-6
            )
        else:
            assert (each.grade, each.low, each.high, each.reason.basis) == (None, None, None, Basis.NO_REVIEWS)
    places = sorted(each.check_next for each in result.grades if each.check_next)
    assert places == list(range(1, len(result.grades) - len(teachers) + 1))


def test_the_network_returns_a_teachers_grade_exactly():
    course = simulated(students=30)
    course = replace(course, teacher_grades=[replace(g, score=g.score / 1.07) for g in course.teacher_grades])
    grades = by_key(grade(course, "gat-siroan"))
    assert all(grades[g.assignment, g.submission].grade == g.score for g in course.teacher_grades)


def test_one_review_stands_and_admits_its_uncertainty():
    (only,) = grade(class_of([70])).grades
    assert only.grade == pytest.approx(70)
    assert only.high - only.low > 30
    assert ReasonNote.ONE_REVIEW in only.reason.notes


@pytest.mark.parametrize("score", [0, 10, 80, 100])
def test_identical_scores_stand_and_admit_their_uncertainty(score):
    for each in grade(class_of(*[[score] * 3] * 20)).grades:
        assert each.grade == pytest.approx(score)
        assert each.high - each.low > 10


def test_a_class_of_three_keeps_its_order_and_admits_its_uncertainty():
    scores = {("1", "y"): 55, ("1", "z"): 65, ("2", "x"): 70, ("2", "z"): 80, ("3", "x"): 85, ("3", "y"): 95}
    result = grade(CourseReviews([Review("essay", *key, score) for key, score in scores.items()]))
    assert points(result) == pytest.approx([60, 75, 90], abs=6)
    assert all(each.high - each.low > 25 for each in result.grades)


@pytest.mark.parametrize("strategy", [None, "blind zeros", "blind full marks"])
def test_without_teacher_grades_each_assignments_average_stays_within_a_point(strategy):
    result = grade(simulated(graded=0, strategy=strategy, level=85))
    for assignment in ("a0", "a1", "a2"):
        own = [each for each in result.grades if each.assignment == assignment]
        assert fmean(each.grade for each in own) == pytest.approx(fmean(each.peer_mean for each in own), abs=0.81)
        assert all(each.account.shift == 0 and each.reason.basis is Basis.PEERS for each in own)
