import random
from dataclasses import replace

import pytest

from engines.comments.engine import triage
from engines.comments.records import Comment, Survey, ThemeEdits

FAST, SLOW, COLD = "pace.fast.criticism", "pace.slow.criticism", "facilities.temperature.criticism"
LATE, CLEAR = "marking.speed.criticism", "teaching.clarity.praise"
MIXED = "She explains things clearly, but the classroom is far too cold."
ANSWERS = {
    FAST: ["The lectures go much too fast.", "The pace in the proofs is too quick.", "老师讲得太快了"],
    SLOW: ["The course moves far too slowly.", "课程进度太慢了"],
    COLD: ["Our room is freezing cold.", "El aula es demasiado fría.", MIXED],
    LATE: ["Marking takes far too long.", "Our grades come back weeks late."],
    CLEAR: ["Very clear explanations.", MIXED],
}
TEXTS = list(dict.fromkeys(text for texts in ANSWERS.values() for text in texts))
DEMOS = ["The Kahoot quizzes were a waste of time.", "I disliked the Kahoot quizzes.", "Kahoot quizzes are pointless."]


def run(texts=TEXTS, moves=None, **edits):
    comments = [Comment(text, themes=(moves or {}).get(text, {})) for text in texts]
    return texts, triage(Survey(comments, edits=ThemeEdits(**edits)))


def members(outcome):
    texts, result = outcome
    found = {theme.key: set() for theme in result.themes}
    for text, each in zip(texts, result.results, strict=True):
        for key in {remark.theme for remark in each.remarks} - {""}:
            found[key].add(text)
    return found


def quoted(outcome, key):
    texts, result = outcome
    return [texts[each.comment][each.start : each.end] for each in result.quotes[key]]


def test_a_point_is_one_theme_in_every_language_and_opposite_wishes_are_apart():
    outcome = run()
    assert {key: members(outcome)[key] for key in ANSWERS} == {key: set(texts) for key, texts in ANSWERS.items()}
    assert {theme.key for theme in outcome[1].themes[:2]} == {FAST, COLD}
    assert MIXED not in quoted(outcome, COLD) + quoted(outcome, CLEAR)
    assert any(quote in MIXED for quote in quoted(outcome, COLD) + quoted(outcome, CLEAR))


def test_a_short_answer_with_one_point_is_quoted_whole():
    short = "The lectures go much too fast. Please slow down."
    assert short in quoted(run([short, "老师讲得太快了"]), "pace.criticism")


def test_the_order_of_the_comments_changes_no_theme_or_quote():
    one, other = run(), run(random.Random(0).sample(TEXTS, len(TEXTS)))
    assert one[1].themes == other[1].themes
    assert all(quoted(one, key) == quoted(other, key) for key in one[1].quotes)


def test_an_answer_counts_once_for_a_topic_however_often_it_raises_it():
    _, result = run(["It is too fast. The lectures are far too fast. Much too quick.", "Too fast", "too fast!"])
    pace = next(topic for topic in result.topics if topic.key == "pace")
    assert (pace.answers, pace.criticism.answers, pace.praise.answers) == (3, 3, 0)


def test_themes_are_ranked_by_people_and_one_person_makes_none():
    def ranked(*people):
        comments = [Comment("The room is too cold.", person, f"q{place}") for place, person in enumerate(people)]
        themes = triage(Survey([*comments, *(Comment("Too fast.", person) for person in "xyz")])).themes
        return [(theme.key, theme.tally.answers, theme.tally.people) for theme in themes]

    assert ranked(*"aaab") == [(FAST, 3, 3), (COLD, 4, 2)]
    assert ranked(*"aaaa") == [(FAST, 3, 3)]


@pytest.mark.parametrize("click", [{"own_labels": {"junk": True}}, {"themes": {COLD: False}}])
def test_no_click_tells_which_answers_share_an_author(click):
    comments = [Comment("The room is too cold.", person, f"q{place}") for place, person in enumerate("aabcde")]
    tallies = {
        triage(Survey([*comments[:row], replace(comments[row], **click), *comments[row + 1 :]])).themes[0].tally
        for row in (0, 5)
    }
    assert [(each.answers, each.people) for each in tallies] == [(5, 4)]


def test_abuse_is_counted_and_never_quoted_and_distress_is_neither():
    comments = [Comment(text) for text in ANSWERS[FAST]]
    comments[0] = replace(comments[0], own_labels={"abusive": True})
    result = triage(Survey([*comments, Comment("It goes too fast. I feel hopeless and want to end my life.")]))
    assert result.themes[0].tally.answers == 3
    assert {quote.comment for quotes in result.quotes.values() for quote in quotes} <= {1, 2}
    assert result.results[3].remarks == ()


def test_what_no_point_names_is_gathered_under_its_subject():
    asks = ("Please add a unit on", "Please cover", "You should include a week on", "Please add a lecture about")
    wishes = [f"{ask} statistics." for ask in asks]
    outcome = run([*TEXTS, *wishes])
    (theme,) = (each for each in outcome[1].themes if each.subject)
    assert (theme.subject, members(outcome)[theme.key]) == ("statistics", set(wishes))
    assert "statistics" not in theme.key

    kept = run([*TEXTS, *wishes[:2]], subjects={theme.key: "statistics"})
    assert members(kept)[theme.key] == set(wishes[:2])


@pytest.mark.parametrize(
    "texts",
    [
        ["Replace Dr Okafor.", "Get rid of Dr Okafor please.", "No more Dr Okafor.", "Anyone but dr okafor"],
        ["请换掉王老师", "不要再让王老师来了", "希望换掉王老师", "王老师不行"],
        ["The stuff is garbage.", "Garbage content.", "What garbage topics.", "Total garbage material"],
    ],
)
def test_no_title_is_a_name_or_an_insult(texts):
    assert [theme.subject for theme in run(texts)[1].themes if theme.subject] == []


def test_a_merge_counts_an_answer_once_and_can_be_chained():
    both = "The room is too cold. Marking takes far too long."
    outcome = run([*TEXTS, both], merges={COLD: LATE, LATE: SLOW})
    assert members(outcome)[SLOW] == {*ANSWERS[COLD], *ANSWERS[LATE], *ANSWERS[SLOW], both}
    assert outcome[1].themes[0].tally.answers == 8
    assert not {COLD, LATE} & set(members(outcome))


def test_a_move_is_final_and_its_repeats_and_its_like_follow():
    hot = ["It is too hot in the room.", "it is too hot in the room", "It is far too hot in this room."]
    target = "facilities.campus.criticism"
    found = members(run([*TEXTS, *hot], {hot[0]: {COLD: False, target: True}}))
    assert (found[target], found[COLD]) == (set(hot), set(ANSWERS[COLD]))


def test_an_answer_that_is_taken_out_takes_no_unlike_one_with_it():
    found = members(run(moves={ANSWERS[COLD][0]: {COLD: False}, MIXED: {LATE: True}}))
    assert found[LATE] == {*ANSWERS[LATE], MIXED}
    assert MIXED in found[COLD]
    assert ANSWERS[COLD][0] not in found[COLD]


def test_a_teachers_own_topic_gathers_its_answers_on_each_side():
    liked = "I loved the Kahoot games."
    outcome = run([*TEXTS, *DEMOS, liked], own_topics={"own-1": "Kahoot"})
    assert members(outcome)["own-1.all.criticism"] == set(DEMOS)
    assert members(outcome)["own-1.all.praise"] == {liked}


def test_a_move_into_a_topic_that_was_removed_counts_for_nothing():
    assert members(run(moves={MIXED: {"own-1.all.criticism": True}})) == members(run())


def test_only_those_who_say_so_are_counted_as_having_learned_little():
    said = ["I did not learn anything in this course.", "I learned very little."]
    vague = ["Don't expect us to know so much of the material at the start.", "All of this content was new to me."]
    assert members(run(said + vague))["content.learning.criticism"] == set(said)


def test_a_subject_and_its_plural_are_one_theme():
    singular = [f"{ask} the blockchain." for ask in ("Please cover", "Please add a unit on", "Add a lecture about")]
    plural = [f"{ask} blockchains." for ask in ("You should cover", "Include a week on", "Please teach us about")]
    outcome = run([*TEXTS, *singular, *plural])
    (theme,) = (each for each in outcome[1].themes if each.subject)
    assert members(outcome)[theme.key] == {*singular, *plural}
