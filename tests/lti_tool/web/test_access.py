"""Every route, as every kind of visitor."""

import re

import flask

from lti_tool.core.rights import Right
from lti_tool.web import access
from sample_lms.synthetic.course import add_course, sample_school
from support.installation import run_jobs

PUBLIC_BLUEPRINTS = ("consent", "lti", "monitoring", "plugin")
FOR_STUDENTS = re.compile(r"/courses/1/($|language$|progress/|\w+/mine)")
ASSISTANTS_RIGHTS = {Right.GRADE, Right.SURVEYS, Right.QUIZZES, Right.HIDDEN}


def routes(app):
    """Each method and address of each route, with its stated rule."""
    for route in app.url_map.iter_rules():
        path = re.sub(r"<any\((\w+)[^>]*>", r"\1", route.rule)
        path = re.sub(r"<[^>]+>", "1", path.replace("<feature>", "grades"))
        with app.app_context():
            rule = access.rule_of(route.endpoint)
        for method in route.methods - {"HEAD", "OPTIONS"}:
            yield method, path, route.endpoint, rule


def test_every_route_states_a_rule_and_only_the_entrances_are_public(app):
    for _, path, endpoint, rule in routes(app):
        assert rule, f"{endpoint} states no access rule"
        assert rule.public == (
            endpoint in ("static", "practice.image") or endpoint.partition(".")[0] in PUBLIC_BLUEPRINTS
        ), endpoint
        assert rule.public or path.startswith("/courses/1/"), endpoint


def test_a_route_without_a_rule_is_refused_even_to_the_teacher(app, request):
    app.add_url_rule("/courses/<int:course_id>/forgotten", view_func=lambda: "secret", endpoint="forgotten")
    launch, course = request.getfixturevalue("launch"), request.getfixturevalue("course")
    assert launch(course.teacher).get("forgotten").status_code == 403


def test_each_visitor_gets_as_far_as_the_view_only_where_they_should(app, request):
    # Registered last, so it runs only for a request that every guard has let through, and no view changes anything.
    app.before_request(lambda: "reached" if flask.request.args.get("walk") else None)
    launch, school, start_moodle, connect_lms = map(
        request.getfixturevalue, ("launch", "school", "start_moodle", "connect_lms")
    )
    course, neighbour, elsewhere = school.courses[0], add_course(school, 12), start_moodle(sample_school(12))
    connect_lms(elsewhere)
    visitors = {
        "teacher": launch(course.teacher),
        "assistant": launch(course.assistant),
        "student": launch(course.students[0]),
        "another course's teacher": launch(neighbour.teacher, neighbour),
        "another school's teacher": launch(elsewhere.school.courses[0].teacher, lms=elsewhere),
    }
    assert visitors["teacher"].course_id == 1

    for name, visitor in [*visitors.items(), ("nobody", None)]:
        # A browser would not send another course's cookie here, so the token is presented by hand.
        token = visitor and visitor.client.get_cookie("courselens", path=f"/courses/{visitor.course_id}/").value
        headers = {"Authorization": f"Bearer {token}", "X-CSRFToken": visitor._csrf_token()} if visitor else {}
        for method, path, endpoint, rule in routes(app):
            if rule.public:
                continue
            students_page = bool(FOR_STUDENTS.match(path))
            staff_page = "/mine" not in path
            expected = {
                "teacher": staff_page,
                "assistant": staff_page and set(rule.rights) <= ASSISTANTS_RIGHTS,
                "student": students_page,
            }.get(name, False)
            response = app.test_client().open(f"{path}?walk=1", method=method, headers=headers)
            assert response.status_code == 200 if expected else response.status_code in (401, 403), (name, endpoint)
            if expected and method == "POST":
                without_token = app.test_client().post(f"{path}?walk=1", headers={"Authorization": f"Bearer {token}"})
                assert without_token.status_code == 400, endpoint


def test_another_courses_teacher_finds_nothing_under_this_courses_ids(app, launch, school, course):
    launch(course.teacher)
    run_jobs()
    neighbour = add_course(school, 12, parts=[])
    stranger = launch(neighbour.teacher, neighbour)
    run_jobs()
    for method, path, endpoint, rule in routes(app):
        inner = path.removeprefix("/courses/1/")
        if not rule.public and rule.role == "staff" and "1" in inner.split("/"):
            response = stranger.get(inner) if method == "GET" else stranger.post(inner)
            # To Undo, another course's change looks the same as one that was undone already.
            assert response.status_code == 404 or "undone already" in response.text, endpoint
