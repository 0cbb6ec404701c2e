from datetime import timedelta

from sqlalchemy import select, update

from lti_tool.core.database import db, now
from lti_tool.features.concepts import jobs, pull
from lti_tool.features.concepts.models import CourseMap, documents_of
from lti_tool.jobs.models import Job
from sample_lms.school.material import File, Page
from support.concept_maps import act, answer, links, mapped, names, page_text, snapshot, titled
from support.documents import pdf_file, slides_file
from support.installation import run_jobs
from support.undo import undo_of


def documents(teacher):
    db.remove()
    return {document.title: document for document in documents_of(teacher.course_id).values()}


def queues():
    return set(db.execute(select(Job.kind, Job.queue)).all())


def test_the_sample_course_is_mapped_with_no_help(launch, course):
    teacher = launch(course.teacher)
    run_jobs()
    concepts = mapped(teacher)
    assert {"variable", "data type", "list", "function", "recursion", "binary search"} <= set(concepts)
    assert concepts["recursion"].page.title == "Recursion"
    assert "function" in concepts["parameter"].prerequisites
    assert "1 item could not be read" in teacher.get().text


def test_only_what_changed_is_fetched_again(teacher, course, moodle):
    downloads, pages = moodle.traffic.count("download"), moodle.traffic.count("mod_page_get_pages_by_courses")
    assert (downloads, pages) == (9, 1)
    act(teacher, "pull")
    assert (moodle.traffic.count("download"), moodle.traffic.count("mod_page_get_pages_by_courses")) == (9, 1)

    chapter = titled(course, "A handbook of functions").chapters[0]
    chapter.html, chapter.modified = "<p>A café has a menu.</p>", 2
    act(teacher, "pull")
    assert moodle.traffic.count("download") == 10
    assert documents(teacher)["Functions"].text == "A café has a menu."


def test_each_unreadable_file_is_listed_with_its_cause_and_the_rest_go_on(findable, launch, course, monkeypatch):
    monkeypatch.setattr(pull, "MAX_BYTES", 100_000)
    titled(course, "Divide and conquer").files += [
        File("locked.pdf", pdf_file("Secret", password="x")),
        File("broken.docx", b"not a zip"),
        File("code.zip", b"PK"),
        File("huge.txt", b"x" * 100_001),
        File("photo.png", b"\x89PNG"),
        File("week 3/slides.pptx", slides_file(("Queues", "A queue is a line."))),
    ]
    teacher = launch(course.teacher)
    run_jobs()
    page = page_text(teacher, "material", only="unread")
    for cause in ("whiteboard.pdf is scanned", "locked.pdf is encrypted", "broken.docx is corrupt"):
        assert cause in page
    assert "code.zip is not a kind of file" in page and "huge.txt is over the size limit" in page
    assert "photo.png" not in documents(teacher)
    assert "A queue is a line." in documents(teacher)["week 3/slides.pptx"].text
    assert "merge sort" in names(teacher)


def test_pages_are_mapped_without_downloads_and_files_follow_once_they_are_allowed(findable, launch, course, moodle):
    moodle.downloads_on = False
    teacher = launch(course.teacher)
    run_jobs()
    assert "variable" in names(teacher) and "merge sort" not in names(teacher)
    assert "Can download files" in page_text(teacher, "material")
    moodle.downloads_on = True
    act(teacher, "pull")
    assert "merge sort" in names(teacher)


def test_a_file_that_breaks_the_lms_does_not_hold_up_the_rest(findable, launch, course, moodle):
    moodle.traffic.before("download", lambda call: ("broken", 500) if "docx" in call.arguments["path"] else None)
    teacher = launch(course.teacher)
    run_jobs()
    assert "HTTP 500" in documents(teacher)["Sorting"].problem
    assert "merge sort" in names(teacher)


def test_a_missing_capability_keeps_the_last_map_and_is_named(teacher, moodle):
    before = snapshot(teacher)
    moodle.capabilities.discard("mod/book:read")
    teacher.post("concepts/pull")
    run_jobs(allow_failure=True)
    assert "lacks mod/book:read" in page_text(teacher, "")
    assert snapshot(teacher) == before and "Recursion" in documents(teacher)


def test_a_deleted_page_takes_its_concepts_and_passages_along(teacher, course):
    course.remove(titled(course, "Model answers for the final exam"))
    act(teacher, "pull")
    assert "memoization" not in repr(snapshot(teacher)).lower()


def test_a_page_that_is_left_out_stays_out(teacher, course):
    page = titled(course, "Model answers for the final exam")
    act(teacher, f"material/{documents(teacher)[page.title].id}", left_out=1)
    page.modified += 1
    act(teacher, "pull")
    assert "memoization" not in names(teacher)
    act(teacher, f"material/{documents(teacher)[page.title].id}", left_out=0)
    assert "memoization" in names(teacher)


def test_the_teachers_edits_outlive_an_empty_pull_and_a_page_that_is_restored(teacher, course, school):
    page, material = titled(course, "Model answers for the final exam"), list(course.activities)
    act(teacher, f"material/{documents(teacher)[page.title].id}", left_out=1)
    act(teacher, "merge", name="for loop", into="loop")
    act(teacher, "remove", name="string")
    answer(teacher, "sorting", "recursion")
    before = names(teacher), links(teacher)
    # The recycle bin gives a page a new id.
    for changes in ({}, {"module_id": school.new_id(), "id": school.new_id()}):
        course.activities = []
        act(teacher, "pull")
        assert (documents(teacher), links(teacher, own=True)) == ({}, {("sorting", "recursion")})
        course.activities = material
        vars(page).update(changes)
        act(teacher, "pull")
        assert [title for title, each in documents(teacher).items() if each.left_out] == [page.title]
        assert (names(teacher), links(teacher)) == before


def test_leaving_a_page_out_is_undone_from_its_notice(teacher):
    title = "Model answers for the final exam"
    undo = undo_of(teacher, teacher.post(f"concepts/material/{documents(teacher)[title].id}", left_out=1))
    assert "is back in the map" in undo()
    assert not documents(teacher)[title].left_out


def test_practice_learns_within_a_students_visit_that_a_page_was_hidden(teacher, course, launch, monkeypatch):
    assert mapped(teacher)["variable"].page.is_open and not mapped(teacher)["memoization"].page.is_open
    titled(course, "Variables").visible = False
    long_ago = now() - timedelta(hours=1)
    db.execute(update(CourseMap).values(pulled_at=long_ago))
    db.execute(update(Job).values(created_at=long_ago))
    db.commit()
    refits = []
    monkeypatch.setattr(jobs, "subscribers", [*jobs.subscribers, refits.append])
    launch(course.students[0])
    run_jobs()
    assert not mapped(teacher)["variable"].page.is_open
    assert refits.count(teacher.course_id) >= 1


def test_a_large_course_is_read_and_analysed_on_the_slow_queue(findable, launch, course, monkeypatch):
    monkeypatch.setattr(pull, "_QUICK_FILES", 2)
    monkeypatch.setattr("lti_tool.features.concepts.fit._QUICK_CHARACTERS", 100)
    teacher = launch(course.teacher)
    run_jobs()
    assert {("concepts.pull_large", "slow"), ("concepts.build", "slow")} <= queues()
    assert names(teacher) == set(findable)


def test_a_course_with_no_material_has_finished_pages(launch, course):
    course.activities.clear()
    teacher = launch(course.teacher)
    run_jobs()
    for path in ("list", "order", "answers", "material", "settings", "map.csv", "map.svg"):
        assert teacher.get(f"concepts/{path}").status_code == 200
    assert "There is no map yet" in page_text(teacher, "")


def test_an_encoding_that_was_pasted_into_a_page_does_not_garble_it(teacher, course):
    html = '<meta charset="windows-1252"><p>递归 and café</p>'
    course.activities.append(Page(id=1, module_id=2, title="Pasted", html=html))
    act(teacher, "pull")
    assert documents(teacher)["Pasted"].text == "递归 and café"


def test_a_file_that_crashes_its_reader_does_not_hold_up_the_rest(findable, launch, course, monkeypatch):
    read = pull.document_text
    monkeypatch.setattr(pull, "document_text", lambda name, data: 1 / 0 if "docx" in name else read(name, data))
    teacher = launch(course.teacher)
    run_jobs()
    assert "could not be read" in documents(teacher)["Sorting"].problem
    assert "merge sort" in names(teacher)
    monkeypatch.setattr(pull, "document_text", read)
    act(teacher, "pull")
    assert documents(teacher)["Sorting"].problem is None


def test_a_slow_jobs_failure_leaves_the_page_once_a_quick_one_has_done_its_work(teacher):
    for kind in (jobs.pull_large, jobs.build):
        failure = {"kind": kind.name, "queue": kind.queue, "lock": kind.lock, "step": kind.label, "error": "It broke."}
        db.add(Job(course_id=teacher.course_id, arguments='{"teacher": 0}', state="failed", **failure))
    db.commit()
    assert "It broke." in page_text(teacher, "")
    act(teacher, "pull")
    assert "It broke." not in page_text(teacher, "")


def test_what_an_earlier_reader_stored_is_read_again_and_no_mark_shows(teacher, course):
    page = titled(course, "Variables")
    page.html = "<h2>Variables</h2><p>A <b>variable</b> names a <i>value</i>.</p><h3>Uses</h3><pre>x = 1</pre>"
    course.summaries[1] = "<p>https://example.org/week-1</p>"
    documents(teacher)["Variables"].version = str(page.modified)
    db.commit()
    act(teacher, "pull")
    stored = documents(teacher)
    assert stored["Variables"].text == "# Variables\nA **variable** names a **value**.\n# Uses"
    assert (stored[course.sections[1]].kind, stored[course.sections[1]].problem) == ("text", None)
    assert "Waiting to be read" not in page_text(teacher, "material")
    excerpts = " ".join(each.page.excerpt for each in mapped(teacher).values() if each.page)
    assert "A variable names a value." in excerpts and "**" not in excerpts and "# " not in excerpts
