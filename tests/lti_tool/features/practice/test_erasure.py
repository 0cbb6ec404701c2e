from lti_tool.core.courses import Course, people_of
from lti_tool.core.database import db
from lti_tool.features.concepts.course_map import MappedConcept
from lti_tool.features.practice.feature import FEATURE
from support.installation import run_jobs
from support.practice import mark_for_practice, quiz_named
from support.sample_lms import text_of
from support.uploads import Uploading


def upload(teacher, student):
    log = f"student,problem,time,verdict\n{student.email},1,1,AC\n{student.name},1,2,WA\n"
    problems = f"problem,title,tags,text\n1,Paths,graphs;trees,{'Find the way. ' * 200}\n"
    files = {"log": ("log.csv", log), "problems": ("problems.csv", problems)}
    Uploading(teacher, "practice/uploads", files, title="Judge", match_by="account").confirm()
    run_jobs()


def test_forgetting_a_person_takes_their_name_out_of_an_uploads_report(teacher, student):
    upload(teacher, student)
    assert student.name in text_of(teacher.get("practice/quizzes"))
    course = db.get(Course, teacher.course_id)
    FEATURE.forget(course, people_of(course)[str(student.id)])
    db.commit()
    report = text_of(teacher.get("practice/quizzes"))
    assert student.name not in report
    assert "1 row was left out" in report


def test_forgetting_a_course_names_every_question_that_was_encoded(teacher, course, student, monkeypatch):
    encoded, forgotten = set(), set()
    monkeypatch.setattr(
        "lti_tool.features.practice.visible_map.for_practice", lambda course: [MappedConcept("loop", (), (), None)]
    )
    monkeypatch.setattr("engines.practice.ties.guessing._vectors", lambda texts, *rest: encoded.update(texts))
    monkeypatch.setattr("engines.text.cache.forget", forgotten.update)
    mark_for_practice(teacher, quiz_named(course, "sorting"))
    upload(teacher, student)
    FEATURE.forget(db.get(Course, teacher.course_id), None)
    assert len(encoded) > 30
    assert encoded <= forgotten
