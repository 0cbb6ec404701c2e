from support.sample_lms import document


def test_a_browser_may_keep_only_the_files_of_this_version(app, launch, course):
    address = document(launch(course.teacher).get("")).xpath("//link[@rel='stylesheet']/@href")[0]
    for asked, kept in ((address, True), ("/static/earlier/base.css", False), ("/static/logo.svg", False)):
        with app.test_client().get(asked) as response:
            assert (response.status_code, bool(response.cache_control.max_age)) == (200, kept)
