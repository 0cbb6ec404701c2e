from collections import Counter
from dataclasses import asdict
from statistics import correlation, fmean

import pytest

from sample_lms.school.peer_work import PeerAssignment, Phase
from sample_lms.synthetic import peer_work as cases
from sample_lms.synthetic.course import add_course, sample_school


def test_the_same_size_gives_the_same_course():
    assert asdict(sample_school(12).courses[0]) == asdict(sample_school(12).courses[0])


def test_a_class_too_small_for_its_cases_is_refused():
    with pytest.raises(ValueError, match="at least 12"):
        sample_school(11)


def test_a_second_course_shares_no_person_or_id(school, course):
    other = add_course(school, 12)
    assert not course.enrolments.keys() & other.enrolments.keys()
    assert not {each.id for each in course.activities} & {each.id for each in other.activities}


@pytest.mark.parametrize("class_size", [12, 16, 47, 120])
def test_every_size_has_every_case(course, essay, class_size):
    students = course.students
    assert "synthetic" in course.title
    assert len({user.name for user in students}) == class_size
    (suspended,) = course.users("student", suspended=True)
    assert essay.submission_of(suspended.id)
    assert course.groups_of(course.assistant.id) == course.groups[:1]
    assert [(each.form, each.phase) for each in course.all(PeerAssignment)] == [
        ("accumulative", Phase.EVALUATION),
        ("rubric", Phase.ASSESSMENT),
        ("comments", Phase.EVALUATION),
    ]

    def work(place):
        return essay.submission_of(students[place].id)

    def peers(place):
        return [each for each in work(place).reviews if each.scores and each.reviewer_id != students[place].id]

    assert work(cases.ABSENT) is None
    assert [len(peers(cases.WITH_NO_REVIEW)), len(peers(cases.WITH_ONE_REVIEW))] == [0, 1]
    assert len(peers(0)) >= 3
    assert 0 in [review.weight for review in peers(cases.WITH_WEIGHTLESS_REVIEW)]
    assert (work(cases.PENALISED).override, work(cases.PENALISED).overridden_by) == (40, course.teacher.id)
    assert work(cases.WITH_FEEDBACK).feedback
    first, second = cases.FRIENDS
    assert students[second].id in [review.reviewer_id for review in peers(first)]
    assert students[first].id in [review.reviewer_id for review in peers(second)]
    for each in essay.submissions:
        reviewers = Counter(review.reviewer_id for review in each.reviews)
        assert each.author_id in reviewers and set(reviewers.values()) == {1}


@pytest.mark.parametrize("class_size", [120])
def test_reviewers_keep_their_habits_from_one_assignment_to_the_next(course, essay, rubric):
    def mean_given(assignment):
        given = {}
        for work in assignment.submissions:
            for review in work.reviews:
                if review.scores and review.reviewer_id != work.author_id:
                    given.setdefault(review.reviewer_id, []).append(assignment.percent(review))
        return given

    first, second = mean_given(essay), mean_given(rubric)
    assert len(first[course.teacher.id]) == 6
    assert set(first[course.students[cases.BLIND].id]) == {100}
    both = sorted(first.keys() & second.keys())
    assert correlation([fmean(first[each]) for each in both], [fmean(second[each]) for each in both]) > 0.4
