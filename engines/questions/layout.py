"""What a seed makes of a question: its variant, and the order of its parts and options. This still holds the key."""

from dataclasses import dataclass, replace
from random import Random

from engines.messages import pgettext, worded
from engines.questions.records import Answer, Control, Kind, Part, Question, Variant

_TRUTH = {"True": pgettext("option", "True"), "False": pgettext("option", "False")}


@dataclass(frozen=True, slots=True)
class PlacedPart:
    """`name` and the options' ids count places on the screen, so they say nothing about the key."""

    name: str
    number: int
    part: Part
    options: dict[str, Answer]

    @property
    def unit_name(self) -> str:
        return f"{self.name}-unit"


def lay_out(question: Question, seed: int, language: str) -> tuple[Variant, list[PlacedPart]]:
    random = Random(seed)
    variants = _in_language(question.variants, language)
    variant = variants[int(random.random() * len(variants))]
    numbers = list(range(len(variant.parts)))
    if variant.shuffle_parts:
        random.shuffle(numbers)
    # Parts with the same options show them in the same order.
    shared = random.random()
    placed = []
    for place, number in enumerate(numbers):
        part = _subset(variant.parts[number], random)
        if question.kind == Kind.TRUE_FALSE:
            part = replace(part, answers=tuple(map(_in_readers_words, part.answers)))
        shown = _order(part, Random(f"{shared}{sorted(each.text for each in part.answers)}"))
        placed.append(PlacedPart(f"part{place}", number, part, {str(at): each for at, each in enumerate(shown)}))
    return variant, placed


def _in_language(variants: tuple[Variant, ...], language: str) -> list[Variant]:
    """As Moodle chooses: the reader's language, its parent, English, or else the first."""
    language = language.lower().replace("-", "_")
    offered = {each.language for each in variants}
    best = next(each for each in (language, language.split("_")[0], "en", variants[0].language) if each in offered)
    return [each for each in variants if each.language == best]


def _in_readers_words(answer: Answer) -> Answer:
    """Its `text` stays, so that a class's answers are counted together in every language."""
    label = worded(_TRUTH.get(answer.text, answer.text))
    return answer if label == answer.text else replace(answer, html=label)


def _subset(part: Part, random: Random) -> Part:
    count = len(part.answers)
    if not 0 < part.subset < count:
        return part
    start = random.randint(0, count - part.subset)
    kept = range(start, start + part.subset) if part.contiguous else sorted(random.sample(range(count), part.subset))
    return replace(part, answers=tuple(part.answers[each] for each in kept))


def _order(part: Part, random: Random) -> list[Answer]:
    if part.control in (Control.TEXT, Control.NUMBER):
        return []
    shown = list(part.answers)
    if part.shuffle or part.control is Control.ORDER:
        random.shuffle(shown)
    # Two items that never came in order would give the key away. More than two should not come already solved.
    while part.control is Control.ORDER and len(set(shown)) > 2 and tuple(shown) == part.answers:
        random.shuffle(shown)
    return shown
