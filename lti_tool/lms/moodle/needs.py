"""Every web-service function and capability that the service account needs. `courselens doctor` checks this table."""

from lti_tool.lms.connect import Need

_GRADEBOOK = ("gradereport_user_get_grade_items", "gradereport/user:", "moodle/grade:")
_RESTRICTIONS, _ACTIVITY_GROUPS = "core_courseformat_", "core_group_"
_ONLY_FOR = {
    "grades": ("workshop", "grade", "core_course_check_updates", _ACTIVITY_GROUPS),
    "practice": (
        *("quiz", "question", "completion", "report/progress:", "moodle/user:viewalldetails"),
        *(*_GRADEBOOK, _RESTRICTIONS, _ACTIVITY_GROUPS),
    ),
    "concepts": ("mod_page_", "mod/page:", "mod/book:", "mod/resource:", "mod/folder:", _RESTRICTIONS),
    "comments": ("feedback", "forum", _ACTIVITY_GROUPS),
}
"""A feature needs whatever has one of these in its name. What has none of them, every feature needs."""


def features_needing(name: str) -> tuple[str, ...]:
    return tuple(feature for feature, parts in _ONLY_FOR.items() if any(part in name for part in parts))


FORUM_NEEDS = (
    Need("mod_forum_get_forums_by_courses", "list forums", optional=True),
    Need("mod_forum_get_forum_discussions", "list the threads of a forum that a teacher has ticked", optional=True),
    Need("mod_forum_get_discussion_posts", "read those threads", optional=True),
    Need("mod/forum:viewdiscussion", "read forums", optional=True),
    Need("mod/forum:viewqandawithoutposting", "read the replies in a Q and A forum", optional=True),
    Need("mod/forum:readprivatereplies", "know that staff have replied in private", optional=True),
)
NEEDS = (
    Need("core_webservice_get_site_info", "check the set-up"),
    Need("tool_mobile_call_external_functions", "send many calls in one request"),
    Need("core_course_get_courses_by_field", "read a course's group mode"),
    Need("core_course_search_courses", "notice a missing capability"),
    Need("core_course_get_contents", "list a course's activities"),
    Need("core_enrol_get_enrolled_users", "list students and their groups"),
    Need("core_enrol_get_enrolled_users_with_capability", "ask what a teacher may do, not go by role", optional=True),
    Need("core_group_get_activity_allowed_groups", "apply an activity's groups"),
    Need("gradereport_user_get_grade_items", "read the gradebook"),
    Need("gradereport_user_get_grades_table", "tell whether the course total would count work twice"),
    Need("mod_workshop_get_workshops_by_courses", "list Workshops"),
    Need("mod_workshop_get_workshop_access_information", "notice a capability that one Workshop withholds"),
    Need("mod_workshop_get_submissions", "read submissions"),
    Need("mod_workshop_get_submission_assessments", "read reviews"),
    Need("mod_workshop_get_assessment_form_definition", "read the score and comment for each criterion"),
    Need("core_course_check_updates", "notice new reviews without reading them all", optional=True),
    Need("mod_workshop_evaluate_submission", "publish grades into a Workshop"),
    Need("mod_workshop_evaluate_assessment", "publish reviewing grades into a Workshop"),
    Need("core_courseformat_get_state", "tell which sections are restricted"),
    Need("core_completion_get_activities_completion_status", "apply a restriction by activity completion"),
    Need("mod_quiz_get_quizzes_by_courses", "list quizzes"),
    Need("mod_quiz_get_quiz_access_information", "tell that a quiz has a password or another lock"),
    Need("mod_quiz_get_overrides", "apply a student's or a group's own dates and attempts"),
    Need("mod_quiz_get_combined_review_options", "tell whether a closed quiz's results are released"),
    Need("mod_quiz_get_user_quiz_attempts", "list attempts (Moodle 4.5 calls it mod_quiz_get_user_attempts)"),
    Need("mod_quiz_get_attempt_review", "read each question's tries"),
    Need("mod_quiz_start_attempt", "preview a practice quiz that nobody has attempted", optional=True),
    Need("mod_quiz_get_attempt_data", "read that preview's questions", optional=True),
    Need("mod_feedback_get_feedbacks_by_courses", "list surveys"),
    Need("mod_feedback_get_feedback_access_information", "tell whether a survey is still open"),
    Need("mod_feedback_get_items", "read a survey's questions"),
    Need("mod_feedback_get_responses_analysis", "read a survey's answers"),
    Need("mod_page_get_pages_by_courses", "read pages"),
    Need("webservice/rest:use", "use web services"),
    Need("moodle/category:viewcourselist", "find the course, to check the other capabilities in it"),
    Need("moodle/course:view", "enter a course without being enrolled"),
    Need("moodle/course:viewhiddencourses", "work in a course that is not open to students yet", optional=True),
    Need("moodle/course:viewparticipants", "list students"),
    Need("moodle/user:viewdetails", "see every student; Moodle leaves them out without a word"),
    Need("moodle/user:viewalldetails", "match uploaded files to students by user name or ID number", optional=True),
    Need("moodle/course:useremail", "tell namesakes apart, and match uploads, by e-mail address", optional=True),
    Need("moodle/course:enrolreview", "tell which enrolments are suspended"),
    Need("moodle/role:review", "ask what a teacher may do, not go by role", optional=True),
    Need("moodle/site:accessallgroups", "see every group; Moodle leaves them out without a word"),
    Need("moodle/course:viewhiddengroups", "apply groups whose membership is hidden", optional=True),
    Need("moodle/course:viewhiddenactivities", "see hidden activities; Moodle leaves them out without a word"),
    Need("moodle/course:viewhiddensections", "see hidden sections; Moodle empties them without a word"),
    Need("moodle/course:ignoreavailabilityrestrictions", "see restricted activities; Moodle leaves them out too"),
    Need("gradereport/user:view", "read the gradebook"),
    Need("moodle/grade:viewall", "read every student's grades"),
    Need("moodle/grade:viewhidden", "read hidden grades; Moodle blanks them without a word"),
    Need("mod/workshop:view", "list Workshops; Moodle leaves them out without a word"),
    Need("mod/workshop:viewallsubmissions", "read every submission; Moodle leaves them out without a word"),
    Need("mod/workshop:viewallassessments", "read every review"),
    Need("mod/workshop:viewauthornames", "know whose work it is; Moodle gives user 0 without a word"),
    Need("mod/workshop:viewreviewernames", "know who wrote a review; Moodle gives user 0 without a word"),
    Need("mod/workshop:overridegrades", "publish grades into a Workshop"),
    Need("report/progress:view", "apply a restriction by activity completion"),
    Need("mod/quiz:view", "list quizzes; Moodle leaves them out without a word"),
    Need("mod/quiz:viewreports", "read students' attempts"),
    Need("mod/quiz:viewoverrides", "apply a student's or a group's own dates and attempts"),
    Need("mod/quiz:preview", "preview a practice quiz that nobody has attempted", optional=True),
    Need("mod/feedback:view", "list surveys; Moodle leaves them out without a word"),
    Need("mod/feedback:viewreports", "read a survey's answers"),
    Need("mod/page:view", "list pages; Moodle leaves them out without a word"),
    Need("mod/book:read", "list books; Moodle leaves them out without a word"),
    Need("mod/book:viewhiddenchapters", "map a book's hidden chapters too", optional=True),
    Need("mod/resource:view", "list files; Moodle leaves them out without a word"),
    Need("mod/folder:view", "list folders; Moodle leaves them out without a word"),
    *FORUM_NEEDS,
)
PLUGIN_NEEDS = (
    Need("local_courselens_get_activity_rights", "ask what a person may do in each activity", optional=True),
    Need("local_courselens_close_workshop", "re-calculate and close a Workshop", optional=True),
    Need("local_courselens_correct_workshop_grade", "change one grade in a closed Workshop", optional=True),
    Need("local_courselens_get_grade_setup", "read the gradebook's weights", optional=True),
    Need("local_courselens_get_question_sources", "list question categories, and what quizzes draw", optional=True),
    Need("local_courselens_export_questions", "read a question bank", optional=True),
    Need("local/courselens:viewrights", "ask what a person, or CourseLens, may do in each activity", optional=True),
    Need("local/courselens:closeworkshop", "close a Workshop when its teacher has asked for that", optional=True),
    Need("local/courselens:correctgrade", "change one grade in a closed Workshop", optional=True),
    Need("local/courselens:viewgradesetup", "read the gradebook's weights", optional=True),
    Need("local/courselens:readquestions", "read question banks, and what quizzes draw from them", optional=True),
)
"""What the optional plugin defines. Its service and its role are made of both tables."""
FORMER_NAMES = {"mod_quiz_get_user_quiz_attempts": "mod_quiz_get_user_attempts"}

FUNCTIONS = {need.name: need for need in NEEDS if "/" not in need.name}
CAPABILITIES = {need.name: need for need in NEEDS if "/" in need.name}
PLUGIN_FUNCTIONS = {need.name: need for need in PLUGIN_NEEDS if "/" not in need.name}
PLUGIN_CAPABILITIES = {need.name: need for need in PLUGIN_NEEDS if "/" in need.name}

# Without these, Moodle answers with less than there is. A read names those that it relies on, and they are checked.
EVERY_ACTIVITY = (
    "moodle/course:viewhiddenactivities",
    "moodle/course:viewhiddensections",
    "moodle/course:ignoreavailabilityrestrictions",
)
EVERY_STUDENT = ("moodle/user:viewdetails", "moodle/site:accessallgroups")
EVERY_GRADE = (*EVERY_ACTIVITY, "moodle/site:accessallgroups", "moodle/grade:viewhidden")
