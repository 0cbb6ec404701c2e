"""Putting worded choices, such as Agree and Strongly disagree, in their order.

A label is a word with a sign ("good", "poor", or any word that all the labels share), made stronger, weaker or negative
by the words around it. Labels that can't all be placed, each at a point of its own, are no scale.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from lti_tool.core.spelling import folded

_LONGEST_LABEL = 60
_CLEARLY_POSITIVE = 0.6


def _weights(groups: dict[float, str]) -> dict[str, float]:
    return {word.strip(): weight for weight, words in groups.items() for word in words.split(",")}


_DEGREES = _weights(
    {
        0.3: "slightly, a little, a bit, un poco, un peu, etwas, 有点, 有些, 稍微, 略, hơi",
        0.5: "moderately, partly, partially, moderadamente, parcialmente, 部分",
        0.6: "somewhat, tend to, algo, plutôt, eher, 基本",
        0.8: "fairly, quite, rather, mostly, bastante, assez, ziemlich, 比较, 比較, 较, khá",
        1.5: "very, really, much, far, muy, muito, très, sehr, molto, 很, rất",
        2.0: "strongly, extremely, highly, definitely, extremadamente, 非常, 十分, 特别, 极",
        2.2: "completely, totally, fully, totalmente, completamente, tout à fait, voll und ganz, voll, völlig, 完全, "
        "hoàn toàn",
    }
)
_NEGATIONS = _weights(
    {
        -0.5: "not very, not so, not too, not really, not much, poco, pouco, peu, pas très, wenig, 不太, 不大, 不够",
        -1.0: "not, no, pas, nicht, não, non, 不, không, chưa",
        -2.2: "not at all, nada, pas du tout, überhaupt nicht, gar nicht, 一点也不, 根本不",
    }
)
_FILLERS = {"too", "trop", "demasiado", "zu", "太", "过", "偏", "quá", "de", "en", "i", "stimme", "trifft"}
_WORDS = _weights(
    {
        -3.5: "never, terrible, awful, nunca, jamais, nie, 从不, pésimo",
        -1.2: "bad, badly, poor, poorly, rarely, seldom, low, worse, negative, below average, malo, mala, mal, ruim, "
        "deficiente, bajo, baja, mauvais, schlecht, rara vez, rarement, selten, discordo, 差, 低, 负面, 很少, kém",
        -1.0: "no, false, non, nein, não, 否, không",
        -0.1: "fair, occasionally, 偶尔",
        0.0: "neutral, undecided, not sure, unsure, maybe, ok, okay, average, medium, moderate, sometimes, "
        "right amount, the right amount, just the right amount, about the right amount, just about right, just enough, "
        "刚好, 正好, 刚刚好, "
        "about right, just right, right, about the same, regular, neutro, neutre, indiferente, indeciso, medio, "
        "media, tal vez, a veces, parfois, moyen, teils/teils, manchmal, mittel, 一般, 中立, 普通, 中, 适中, 合适, "
        "有时, 不确定, 无所谓, bình thường, trung bình",
        0.1: "satisfactory, adequate, acceptable, aceptable, adecuado",
        0.7: "some",
        1.0: "agree, yes, true, good, well, often, high, better, positive, above average, a lot, acuerdo, d'accord, "
        "concordo, sí, si, sim, oui, ja, bueno, buena, bien, bom, bon, gut, alto, alta, a menudo, souvent, oft, "
        "satisfied, satisfecho, 满意, 是, 好, 良好, 高, 正向, 正面, 经常, 同意, tốt, có",
        1.2: "usually, casi siempre",
        3.0: "excellent, always, excelente, siempre, toujours, immer, 优秀, 总是, xuất sắc",
        3.5: "outstanding",
    }
)
_EXCESSES = _weights(
    {
        -1.0: "slow, easy, short, light, little, few, lento, fácil, lent, facile, langsam, leicht, 慢, 简单, 容易, 少, "
        "chậm, dễ",
        1.0: "fast, hard, difficult, long, heavy, many, much, rápido, difícil, rapide, difficile, schnell, schwer, 快, "
        "难, 多, nhanh, khó",
    }
)
"""On a scale between two of these, the middle is the answer that is hoped for."""

_ASIDE = re.compile(
    r"n/?a|not applicable|does not apply|(?:i )?(?:don't|do not) know|no opinion|no answer|prefer not to .*|can't say"
    r"|no aplica|no sé|ns/nc|sans objet|je ne sais pas|keine angabe|weiß nicht|不适用|不清楚|不知道|不了解"
)
_NEITHER = re.compile(r"(?:neither|ni|nem|weder) .+")
_OPPOSITE = re.compile(r"(?:dis|des|un|in|im|ir)(.{3,})")
_NUMBERING = re.compile(r"^(?:\(?\d{1,2}|[a-j])\s*[-–=.:)、]\s*(?=\D)|\s*\(\d{1,2}\)$")
_MODIFIERS = sorted({*_DEGREES, *_NEGATIONS, *_FILLERS}, key=len, reverse=True)
# In a script with spaces, a modifier is a whole word.
_LEADING = re.compile(f"({'|'.join(each + ('' if each[0] > '⺀' else '(?: |$)') for each in _MODIFIERS)})")


@dataclass(frozen=True)
class Scale:
    labels: tuple[str, ...]
    """From the highest to the lowest."""
    headline: tuple[str, ...]
    """Those whose share sums the question up: the ones that agree, say, or "about right"."""


def is_aside(label: str) -> bool:
    """Whether it declines to rate, as "Not applicable" does."""
    return bool(_ASIDE.fullmatch(_bare(label)))


def scale_of(labels: Collection[str]) -> Scale | None:
    if not labels or any(len(label) > _LONGEST_LABEL for label in labels):
        return None
    parsed = {label: _parse(_bare(label)) for label in labels}
    words = {word for _, word in parsed.values()}
    signs, stems = {}, set()
    for word in words:
        opposite = _OPPOSITE.fullmatch(word)
        stem = opposite[1] if opposite and (opposite[1] in words or opposite[1] in _WORDS) else word
        if (known := (_WORDS | _EXCESSES).get(stem)) is None and stem:
            stems.add(stem)
        signs[word] = (1.0 if known is None else known) * (1 if stem == word else -1)
    positions = {label: factor * signs[word] for label, (factor, word) in parsed.items()}
    # One word that is not known may be what the scale measures, if some label modifies it or it has a middle.
    unexplained = stems and all(position == 1 for position in positions.values())
    if len(stems) > 1 or unexplained or len(set(positions.values())) < len(labels):
        return None
    ordered = tuple(sorted(labels, key=lambda label: -positions[label]))
    if words & _EXCESSES.keys():
        return Scale(ordered, tuple(label for label in ordered if abs(positions[label]) <= 0.1))
    return Scale(ordered, tuple(label for label in ordered if positions[label] >= _CLEARLY_POSITIVE))


def by_first_number(labels: Iterable[str]) -> list[str] | None:
    """Ranges such as "Under 2 hours", "2-4 hours" and "Over 4 hours", from the lowest."""
    numbers = {label: re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d{3})", "", label[:_LONGEST_LABEL])) for label in labels}
    if not all(numbers.values()):
        return None
    below = re.compile(r"(?i)<|less|under|fewer|up to|men[oi]|moins|unter|以下|以内|少于")
    return sorted(numbers, key=lambda label: (int(numbers[label][0]), not below.search(label), -len(numbers[label])))


def _bare(label: str) -> str:
    return _NUMBERING.sub("", folded(label).replace("’", "'")).strip(" .!。")


def _parse(label: str) -> tuple[float, str]:
    """What its modifiers multiply its word by, and that word."""
    if _NEITHER.fullmatch(label):
        return 0.0, ""
    factor = 1.0
    while label not in _WORDS and label not in _EXCESSES and (match := _LEADING.match(label)):
        modifier, label = match[1].strip(), label[match.end() :]
        factor *= (_DEGREES | _NEGATIONS).get(modifier, 1.0)
    # As in "Agree strongly" and "Concordo totalmente".
    word, _, last = label.rpartition(" ")
    return (factor * _DEGREES[last], word) if word and last in _DEGREES and label not in _WORDS else (factor, label)
