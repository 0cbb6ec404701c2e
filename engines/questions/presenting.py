"""What the browser may see of a question before it is answered."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from engines.questions.layout import PlacedPart, lay_out
from engines.questions.records import GAP, Answer, Control, Html, Kind, Question, with_images

ImageUrl = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    html: Html
    text: str


@dataclass(frozen=True, slots=True)
class Field:
    """A form control. It sends typed text, or its chosen options' ids: for `ORDER` all of them, first to last."""

    name: str
    control: Control
    options: tuple[Option, ...] = ()
    label: Html = ""
    # For a number: a list from which to choose its unit, or whether a unit may be typed with it.
    unit: "Field | None" = None
    unit_typed: bool = False


@dataclass(frozen=True, slots=True)
class Presented:
    """The pieces of `stem` are balanced HTML only once joined, each gap's control in its place. `fields` follow it."""

    kind: Kind
    stem: tuple[Html | Field, ...]
    fields: tuple[Field, ...]
    language: str = ""

    @property
    def all_fields(self) -> tuple[Field, ...]:
        return (*(each for each in self.stem if isinstance(each, Field)), *self.fields)


def present(question: Question, seed: int, *, image_url: ImageUrl = str, language: str = "en") -> Presented:
    """The seed undoes the shuffle, so it stays on the server. Mark with the same seed and language."""
    variant, placed = lay_out(question, seed, language)
    fields = {each.number: _field(each, image_url) for each in placed}
    pieces = GAP.split(with_images(variant.stem, image_url))
    stem = tuple(fields.pop(int(piece)) if at % 2 else piece for at, piece in enumerate(pieces))
    return Presented(question.kind, stem, tuple(fields.values()), variant.language)


def shown(answer: Answer, image_url: ImageUrl) -> Html:
    return with_images(answer.html, image_url) or escape(answer.text)


def _field(placed: PlacedPart, image_url: ImageUrl) -> Field:
    part, units = placed.part, placed.part.units
    options = tuple(Option(id_, shown(each, image_url), each.text) for id_, each in placed.options.items())
    unit = None
    if units and units.chosen:
        # The teacher's order would put the answer's own unit first.
        names = sorted(name for name, _ in units.multipliers)
        unit = Field(placed.unit_name, Control.SELECT, tuple(Option(name, escape(name), name) for name in names))
    label = with_images(part.label, image_url)
    return Field(placed.name, part.control, options, label, unit, bool(units and units.typed and units.multipliers))
