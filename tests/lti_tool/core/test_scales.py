import pytest

from lti_tool.core.scales import by_first_number, scale_of


@pytest.mark.parametrize(
    ("labels", "headline"),
    [
        ("Strongly agree|Agree|Neither agree nor disagree|Disagree|Strongly Disagree", 2),
        ("Definitely agree|Mostly agree|Neutral|Mostly disagree|Definitely disagree", 2),
        ("Agree strongly|Agree|Disagree|Disagree strongly", 2),
        ("Extremely satisfied|Somewhat satisfied|Somewhat dissatisfied|Extremely dissatisfied", 2),
        ("Extremely useful|Very useful|Moderately useful|Slightly useful|Not at all useful", 2),
        ("Very clear|Clear|Unclear|Very unclear", 2),
        ("Excellent|Very good|Good|Fair|Poor|Very poor", 3),
        ("Always|Often|Sometimes|Rarely|Never", 2),
        ("Very well|Well|OK|Not well|Badly", 2),
        ("Yes|Maybe|No", 1),
        ("非常满意|比较满意|一般|不太满意|不满意|非常不满意", 2),
        ("完全同意|同意|不同意|完全不同意", 2),
        ("Totalmente de acuerdo|De acuerdo|Ni de acuerdo ni en desacuerdo|En desacuerdo|Totalmente en desacuerdo", 2),
        ("Muy satisfecho|Poco satisfecho|Nada satisfecho", 1),
        ("Tout à fait d'accord|Plutôt d'accord|Plutôt pas d'accord|Pas du tout d'accord", 2),
        ("Sehr zufrieden|Zufrieden|Unzufrieden|Sehr unzufrieden", 2),
        ("Hoàn toàn đồng ý|Đồng ý|Bình thường|Không đồng ý|Hoàn toàn không đồng ý", 2),
    ],
)
def test_a_worded_scale_is_put_in_order(labels, headline):
    ordered = tuple(labels.split("|"))
    scale = scale_of(sorted(ordered))
    assert (scale.labels, scale.headline) == (ordered, ordered[:headline])


def test_between_two_excesses_the_middle_sums_it_up():
    scale = scale_of(["Too slow", "Much too fast", "About right", "Too fast"])
    assert (scale.labels, scale.headline) == (
        ("Much too fast", "Too fast", "About right", "Too slow"),
        ("About right",),
    )


@pytest.mark.parametrize(
    "labels", ["Book|Forum|Videos", "Online|In person", "Yes|No|Noor Dijk", "Chemistry", "Good|Well"]
)
def test_other_choices_are_no_scale(labels):
    assert scale_of(labels.split("|")) is None


def test_ranges_are_ordered_by_their_numbers():
    ranges = ["Under 2 hours", "2-4 hours", "4-10 hours", "Over 10 hours"]
    assert by_first_number(sorted(ranges)) == ranges


def test_the_right_amount_is_a_middle():
    assert scale_of(["right amount", "too much"]).headline == ("right amount",)
