import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from benchmarks.grades.simulation import Scenario, simulate, with_teacher_grades
from benchmarks.grades.trials import read_sets, relative_error, rounds
from engines.common.comparison import HeldOut
from engines.errors import TooFewLabels, UserError
from engines.grades import two_stage
from engines.grades.engine import adopted_share, compare, grade
from engines.grades.records import Concern, CourseReviews, ReasonNote, Review, Submission, TeacherGrade, Verdict
from support.peer_grades import by_key, class_of, error, points, rescored, simulated


@pytest.mark.parametrize(
    ("method", "strategy", "ratio"),
    [("auto", None, 0.87), ("auto", "rivals", 0.87), ("auto", "blind zeros", 0.5), ("gat-siroan", None, 0.9)],
)
def test_it_beats_the_plain_mean(method, strategy, ratio):
    complete = simulate(Scenario(students=100, strategy=strategy), 1)
    course = with_teacher_grades(complete, 60)
    assert error(grade(course, method), complete) < ratio * error(grade(course, "mean"), complete)


def test_accuracy_on_real_courses(shared):
    trials = rounds(read_sets(shared / "data" / "grades"), 0.2, 5).values()
    ratios = [relative_error(own, lambda arrays: two_stage.fit(arrays).grades()) for own in trials]
    assert np.exp(np.log(ratios).mean()) < 0.67


def test_intervals_hold_nine_grades_in_ten():
    inside = []
    for seed in range(10):
        complete = simulate(Scenario(), seed)
        grades = by_key(grade(with_teacher_grades(complete, 36)))
        pairs = ((grades[g.assignment, g.submission], g.score) for g in complete.teacher_grades)
        inside += [ours.low <= score <= ours.high for ours, score in pairs if ours.account]
    assert 0.86 < np.mean(inside) < 0.94


def test_the_mean_follows_the_weights_and_leaves_out_the_authors():
    reviews = [
        Review("essay", "1", "x", 40, weight=3),
        Review("essay", "1", "y", 80),
        Review("essay", "1", "flagged", 100, is_self=True),
        Review("essay", "1", "author", 100),
    ]
    (only,) = grade(CourseReviews(reviews, submissions=[Submission("essay", "1", ("author",))]), "mean").grades
    assert (only.grade, only.peer_mean, only.peer_reviews) == (50, 50, 2)
    assert [part.share for part in only.account.contributions] == [0.75, 0.25]


def test_only_relative_weights_matter():
    course = simulated()
    heavier = replace(course, reviews=[replace(review, weight=16) for review in course.reviews])
    assert points(grade(heavier)) == pytest.approx(points(grade(course)))


def test_a_reviewers_record_carries_across_assignments():
    lifts = []
    for seed in range(5):
        course = simulated(seed, graded=0)
        strict = rescored(course, lambda r: r.grader == "u0" and r.assignment != "a2", lambda r: max(r.score - 15, 0))
        before, after = by_key(grade(course)), by_key(grade(strict))
        later = [
            ("a2", r.submission) for r in course.reviews if (r.grader, r.assignment, r.is_self) == ("u0", "a2", False)
        ]
        lifts += [after[key].grade - before[key].grade for key in later]
    assert np.mean(lifts) > 0.7


def test_blind_zeros_count_for_little_and_the_reason_says_so():
    course = rescored(simulated(), lambda r: r.grader == "u0", lambda r: 0)
    victims = [g for g in grade(course).grades if g.account and g.account.contributions[0].score == 0]
    assert len(victims) >= 10
    for victim in victims:
        assert victim.account.contributions[0].share < 0.1
        assert ReasonNote.DISCOUNTED_REVIEW in victim.reason.notes


def test_blank_work_is_not_lifted_by_a_lenient_teacher():
    course = class_of([0, 0, 0], *([score, score + 5, score - 5] for score in range(60, 90)))
    lenient = [TeacherGrade("essay", f"s{n}", 85 + n / 3) for n in range(1, 30, 3)]
    assert grade(replace(course, teacher_grades=lenient)).grades[0].grade < 3


def test_a_score_from_fewer_reviews_is_pulled_further_towards_the_class():
    course = class_of([50], [50] * 6, *([score - 10, score, score + 10] for score in range(65, 90)))
    one_review, six_reviews = grade(course).grades[:2]
    assert 50 < six_reviews.grade < one_review.grade - 1 < 65


def test_a_teacher_who_spreads_the_grades_more_than_the_peers_widens_the_class():
    course = class_of(*([score] * 3 for score in range(60, 90)))
    stretched = [TeacherGrade("essay", f"s{n}", 40 + 2 * n) for n in range(0, 30, 2)]
    calibrated = grade(replace(course, teacher_grades=stretched))
    ungraded = [each.account is not None for each in calibrated.grades]
    assert points(calibrated)[ungraded].std() > 1.3 * points(grade(course))[ungraded].std()


def test_erratic_criteria_count_for_less():
    rng = np.random.default_rng(0)
    quality = rng.uniform(50, 90, 80)
    reviews = []
    for work, turn in np.ndindex(80, 3):
        clear, vague = quality[work] + rng.normal(0, 2), rng.uniform(40, 100)
        parts = (("clear", clear), ("vague", vague))
        reviews.append(Review("essay", f"{work:02}", f"{work}-{turn}", (clear + vague) / 2, criteria=parts))
    with_criteria = points(grade(CourseReviews(reviews)))
    without = points(grade(CourseReviews([replace(review, criteria=()) for review in reviews])))
    assert np.corrcoef(with_criteria, quality)[0, 1] > 0.9 > 0.8 > np.corrcoef(without, quality)[0, 1]


@pytest.mark.parametrize("method", ["auto", "gat-siroan"])
def test_markers_are_put_on_the_leads_scale(method):
    course = simulated(graded=60)
    shared_out = [
        replace(g, marker="tutor", score=max(g.score - 15, 0)) if n % 3 else replace(g, marker="lead")
        for n, g in enumerate(course.teacher_grades)
    ]
    result = grade(replace(course, teacher_grades=shared_out, lead_marker="lead"), method)
    estimated = [each.account is not None for each in result.grades]
    assert result.marker_offsets == {"tutor": pytest.approx(-15, abs=4)}
    assert np.mean((points(result) - points(grade(course, method)))[estimated]) == pytest.approx(0, abs=3)
    assert list(grade(replace(course, teacher_grades=shared_out)).marker_offsets) == ["lead"]


def test_the_leads_grade_stands_where_two_markers_graded():
    marks = [TeacherGrade("essay", "s0", 60, "tutor"), TeacherGrade("essay", "s0", 71, "lead")]
    course = replace(class_of([50, 60], [70, 80]), teacher_grades=marks)
    assert grade(replace(course, lead_marker="lead")).grades[0].grade == 71
    assert grade(course).grades[0].grade == 65.5


def test_a_penalty_stands_and_moves_nobody_else():
    course = simulated()
    penalty = TeacherGrade("a0", "s0", 0, calibrates=False)
    result = grade(replace(course, teacher_grades=[*course.teacher_grades, penalty]))
    assert result.grades[0].grade == 0
    assert points(result)[1:] == pytest.approx(points(grade(course))[1:])


@pytest.mark.parametrize("method", ["auto", "mean"])
def test_caps_hold_and_show_in_the_account(method):
    course = simulated(generosity=12)
    free, capped = grade(course, method), grade(replace(course, max_fall=5, max_rise=0), method)
    for before, after in zip(free.grades, capped.grades, strict=True):
        if after.account is None:
            assert after == before
        else:
            assert after.grade == pytest.approx(np.clip(before.grade, before.peer_mean - 5, before.peer_mean))
            assert after.account.cap == pytest.approx(after.grade - before.grade, abs=1e-6)
            assert after.low <= after.grade <= after.high
    with pytest.raises(UserError, match="between 0 and 100"):
        grade(replace(course, max_fall=float("nan")), method)


@pytest.mark.parametrize("max_fall", [None, 4])
def test_the_class_shift_is_what_the_teachers_grades_did(max_fall):
    course = replace(simulated(generosity=12), max_fall=max_fall)
    result, without = grade(course), grade(replace(course, teacher_grades=()))
    for name in ("a0", "a1", "a2"):
        others = [each.assignment == name and each.account is not None for each in result.grades]
        assert result.class_shifts[name] == pytest.approx((points(result) - points(without))[others].mean(), abs=1e-3)
        assert result.class_shifts[name] < -2
    assert (without.class_shifts, without.calibrating_grades, result.calibrating_grades) == ({}, 0, 10)


def test_reviews_far_apart_are_something_to_look_at():
    result = grade(class_of([32, 80, 80], [70, 75, 85], [60, 100] * 8))
    assert [each.concerns for each in result.grades] == [(Concern.SPLIT_REVIEWS,), (), ()]


def test_a_verdict_survives_json_and_reports_every_method():
    verdict = compare(simulated(graded=40, students=40, generosity=15))
    assert Verdict(**json.loads(json.dumps(asdict(verdict)))) == verdict
    assert verdict.teacher_grades == 40
    assert max(verdict.errors["auto"], verdict.errors["gat-siroan"]) < 0.7 * verdict.errors["mean"]


def test_auto_blends_in_the_network_as_the_verdict_says():
    course = simulated(students=30)
    own, network = points(grade(course)), points(grade(course, "gat-siroan"))
    quarter, whole = (points(grade(course, verdict=Verdict({}, 10, share))) for share in (0.25, 1))
    assert np.corrcoef(quarter, 0.75 * own + 0.25 * whole)[0, 1] > 0.999
    assert np.std(whole - network) < np.std(quarter - network)
    assert whole.std() > network.std()


def test_the_network_is_adopted_only_when_it_clearly_helps():
    first, second = np.random.default_rng(0).normal(0, 0.1, (2, 60))
    for network, share in ((first / 2, 1), (second, 0.5), (first + second / 10, 0)):
        assert adopted_share(HeldOut(first, network), truth=np.zeros(60)) == share


def test_too_few_teacher_grades_say_how_many_are_needed():
    with pytest.raises(TooFewLabels, match=r"at least 4 .* has 3"):
        grade(simulated(graded=3), "gat-siroan")
    with pytest.raises(TooFewLabels, match=r"at least 10 .* has 9"):
        compare(simulated(graded=9))


@pytest.mark.parametrize(
    ("reviews", "fault"),
    [
        ([Review("essay", "1", "x", 101)], "outside 0 to 100"),
        ([Review("essay", "1", "x", float("nan"))], "outside 0 to 100"),
        ([Review("essay", "1", "x", 50, weight=0)], "weight is not positive"),
        ([Review("essay", "1", "x", 50)] * 2, "two scores from the same person"),
        ([Review(str(n), "1", "x", 50) for n in range(501)], "up to 500 assignments"),
    ],
)
def test_unusable_records_are_refused(reviews, fault):
    with pytest.raises(UserError, match=fault):
        grade(CourseReviews(reviews))
