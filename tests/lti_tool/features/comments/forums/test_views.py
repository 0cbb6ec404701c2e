import pytest

from sample_lms.school.forums import Forum
from sample_lms.school.records import GroupMode
from support.installation import run_jobs
from support.sample_canvas import consent
from support.sample_lms import document, text_of
from support.surveys import everything_stored
from support.undo import undo_of


@pytest.fixture
def forum(school, course):
    course.activities.append(forum := Forum(id=school.new_id(), module_id=school.new_id(), title="Ask here"))
    return forum


@pytest.fixture
def say(school, forum):
    return lambda user, text, **where: forum.post(school.new_id(), user.id, text, **where)


def refresh(visitor):
    visitor.post("comments/forums/pull")
    run_jobs()


def watch(teacher, ticked=True):
    refresh(teacher)
    listed = document(teacher.get("comments/forums")).xpath("//input[@name='listed']/@value")
    teacher.post("comments/forums", listed=listed, watched=listed if ticked else [])
    run_jobs()


def posts(visitor, show=""):
    return document(visitor.get("comments/forums", show=show)).xpath("//p[@class='said']/text()")


def check_from_tick_to_reply(teacher, course, say):
    first, second = course.students[:2]
    asked = say(first, "I need help with a<b & <div>")
    say(second, "Nice weather", to=asked)
    say(second, "Our group needs help", group=course.groups[1])
    say(first, "Deleted, help").deleted = True
    say(first, "Old call for help").posted_at -= 31 * 86_400
    say(course.teacher, "Ask for help here")
    refresh(teacher)
    assert "help" not in everything_stored()

    watch(teacher)
    assert posts(teacher) == ["I need help with a<b & <div>", "Our group needs help"]
    assert posts(teacher, "others") == ["Nice weather"]
    assert "2 forum posts need staff" in text_of(teacher.get())
    say(course.assistant, "Like this", to=asked)
    refresh(teacher)
    assert posts(teacher) == ["Our group needs help"]
    watch(teacher, ticked=False)
    assert "help" not in everything_stored()


def test_on_moodle_only_ticked_forums_are_read_and_a_reply_clears_a_post(enter, course, say):
    check_from_tick_to_reply(enter(), course, say)


def test_on_canvas_only_ticked_discussions_are_read_and_a_reply_clears_a_post(
    keyword_engine, canvas, launch, course, say
):
    check_from_tick_to_reply(consent(launch(course.teacher, lms=canvas)), course, say)


def test_an_assistant_sees_only_their_own_groups_posts_and_chooses_no_forum(enter, course, forum, say):
    forum.group_mode = GroupMode.SEPARATE
    (ours, theirs), (own_student, other_student) = course.groups, course.students[:2]
    say(own_student, "help in ours", group=ours)
    say(own_student, "help in a group that I have left", group=theirs)
    say(other_student, "help in theirs", group=theirs)
    teacher = enter()
    watch(teacher)
    addresses = document(teacher.get("comments/forums")).xpath("//li//form/@action")
    assistant = enter(course.assistant)
    assert posts(assistant) == ["help in ours"]
    assert [assistant.post(each, dismissed="False").status_code for each in addresses] == [200, 404, 404]
    assert assistant.post("comments/forums").status_code == 403


def test_with_the_plugin_a_forum_that_is_barred_to_someone_stays_so(moodle, enter, course, forum, say):
    moodle.install_plugin()
    moodle.prohibited.add((forum.module_id, course.assistant.id, "mod/forum:viewdiscussion"))
    say(course.students[0], "help")
    watch(teacher := enter())
    assert (posts(teacher), posts(enter(course.assistant))) == (["help"], [])


def test_a_dismissal_lasts_until_the_post_is_edited_and_can_be_undone(enter, course, say):
    post = say(course.students[0], "help")
    watch(teacher := enter())

    def dismiss():
        (form,) = document(teacher.get("comments/forums")).xpath("//li//form")
        return teacher.post(form.action, **dict(form.fields))

    undo = undo_of(teacher, dismiss())
    refresh(teacher)
    assert (posts(teacher), posts(teacher, "dismissed")) == ([], ["help"])
    undo()
    assert posts(teacher) == ["help"]
    dismiss()
    post.text = "help, really"
    refresh(teacher)
    assert posts(teacher) == ["help, really"]


def test_without_the_optional_rights_the_page_names_them_and_the_tick_is_kept(moodle, enter, course, say):
    say(course.students[0], "help")
    watch(teacher := enter())
    moodle.missing_functions.add("mod_forum_get_discussion_posts")
    refresh(teacher)
    assert "give CourseLens mod_forum_get_discussion_posts" in text_of(teacher.get("comments/forums"))
    moodle.missing_functions.clear()
    refresh(teacher)
    assert posts(teacher) == ["help"]


def test_the_teacher_who_ticks_a_forum_is_told_that_its_own_permissions_are_not_known(forum, enter):
    refresh(teacher := enter())
    assert "can't tell whether Moodle keeps a forum from one of them" in text_of(teacher.get("comments/forums"))
