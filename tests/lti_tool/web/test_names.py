from support.installation import run_jobs
from support.sample_lms import document

LISTS = ("grades/2", "grades/2/publish/activity", "grades/reviewers", "practice/students")


def test_a_student_is_found_on_every_list_and_told_from_a_namesake(launch, course):
    first, second, third = course.students[:3]
    first.given_name, first.family_name = second.given_name, second.family_name = "Émile", "Ångström"
    third.given_name, third.family_name = "Ødegård", "<b>Zed</b>"
    teacher = launch(course.teacher)
    run_jobs()

    def names(path, **query):
        cells = document(teacher.get(path, **query)).xpath("//tbody/tr/th/*[not(self::input)][1]")
        return [each.text_content() for each in cells]

    for path in LISTS:
        assert set(names(path, q="ANGSTROM, emile")) == {
            f"{each.name} (Moodle id {each.id})" for each in (first, second)
        }
        assert names(path, q="odeg") == [third.name]
        assert "Clear the search" in teacher.get(path, q="nobody").text
    for path in ("grades/2", "practice/students"):
        initials = [name[0].translate(str.maketrans("ÉØŁ", "EOL")) for name in names(path)]
        assert initials == sorted(initials)
