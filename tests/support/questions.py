"""Writing questions in Moodle XML, and answering them as a student would."""

import base64
import io
import zipfile

from engines.questions.marking import Invalid, mark
from engines.questions.presenting import present

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def field(tag, html, inside="", attributes='format="html"'):
    return f"<{tag} {attributes}><text><![CDATA[{html}]]></text>{inside}</{tag}>"


def answer(text, percent=100, feedback="", **settings):
    return field("answer", text, field("feedback", feedback) + elements(**settings), f'fraction="{percent}"')


def elements(**settings):
    return "".join(f"<{name}>{value}</{name}>" for name, value in settings.items())


def file(name, content):
    return f'<file name="{name}" path="/" encoding="base64">{base64.b64encode(content).decode()}</file>'


def question(kind, stem, *inside, name="Q", files="", text_format="html", **settings):
    text = field("questiontext", stem, files, f'format="{text_format}"')
    content = elements(name=elements(text=name)) + text + "".join(inside) + elements(**settings)
    return f'<question type="{kind}">{content}</question>'


def dataset(**columns):
    """For a calculated question: each variable's values."""
    definitions = ""
    for name, values in columns.items():
        texts = {
            "status": "private",
            "name": name,
            "distribution": "uniform",
            "minimum": 1,
            "maximum": 9,
            "decimals": 1,
        }
        items = "".join(f"<dataset_item>{elements(number=n, value=v)}</dataset_item>" for n, v in enumerate(values, 1))
        definition = elements(**{tag: elements(text=text) for tag, text in texts.items()})
        definition += elements(
            type="calculated", itemcount=len(values), dataset_items=items, number_of_items=len(values)
        )
        definitions += elements(dataset_definition=definition)
    return elements(dataset_definitions=definitions)


def units(**multipliers):
    return elements(units="".join(elements(unit=elements(multiplier=m, unit_name=n)) for n, m in multipliers.items()))


def quiz(*questions):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n{"".join(questions)}</quiz>'


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def response(asked, seed, *given, language="en"):
    """One text for each field: what is typed, or options' texts joined by +. A chosen unit follows a |."""
    fields, sent = present(asked, seed, language=language).all_fields, {}
    for each, text in zip(fields, given, strict=True):
        ids = {option.text: option.id for option in each.options}
        sent[each.name] = [ids[chosen] for chosen in text.split("+") if chosen] if ids else [text]
        if each.unit:
            sent[each.name], sent[each.unit.name] = ([part] for part in text.split("|"))
    return sent


def fraction(asked, *given, seed=0, language="en", final=False):
    """The mark, or why the response is invalid."""
    marked = mark(asked, seed, response(asked, seed, *given, language=language), language=language, final=final)
    return marked.reason if isinstance(marked, Invalid) else marked.fraction
