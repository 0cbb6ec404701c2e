"""Nothing that people read bypasses the catalogues, and the catalogues are whole."""

import ast
import re
from string import Formatter

import pytest
from jinja2 import Environment, nodes

from lti_tool.core.locales import catalogues
from support.pseudo_language import READ_ALOUD

FILES = catalogues.source_files()
FUNCTIONS = {"_": 1, "ngettext": 2, "pgettext": 2}
"""How many literals each takes."""


def placeholders(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name}


def markup(text):
    """A straight quotation mark would end the attribute that the text may stand in."""
    return sorted(re.findall(r'<[^>]*>|["<>]', text))


@pytest.mark.parametrize("code", catalogues.CODES)
def test_every_message_is_translated_with_its_values_and_tags(code):
    updated, faults = catalogues.updated(code), []
    for entry in list(updated)[1:]:
        source, forms = (entry.id[1], entry.string) if entry.pluralizable else (entry.id, [entry.string])
        for form in forms or [""]:
            # A singular may spell its number out.
            differing = {name for name, _spec in placeholders(form or "") ^ placeholders(source)}
            if not form or differing - ({"count"} if entry.pluralizable else set()) or markup(form) != markup(source):
                faults.append((source, form))
    assert faults == []
    assert len(catalogues.read(code)) == len(updated)


def call_faults(function, literals, keywords):
    if len(literals) < FUNCTIONS[function]:
        return ["its text is not a literal"]
    given = {*keywords, *(["count"] if function == "ngettext" else [])}
    wanted = {name for text in literals[: FUNCTIONS[function]] for name, _spec in placeholders(text)}
    return [] if None in given else [f"no value for {name}" for name in wanted - given]


def python_faults(path):
    text = path.read_text(encoding="utf-8")
    if "engines.messages" not in text:
        return
    tree = list(ast.walk(ast.parse(text)))
    imports_gettext = any(isinstance(node, ast.alias) and node.name == "_" for node in tree)
    for node in tree:
        if imports_gettext and isinstance(node, ast.Name) and node.id == "_" and isinstance(node.ctx, ast.Store):
            yield node.lineno, "a variable hides _"
        elif isinstance(node, ast.Call) and getattr(node.func, "id", None) in FUNCTIONS:
            literals = [each.value for each in node.args if isinstance(each, ast.Constant)]
            for fault in call_faults(node.func.id, literals, [each.arg for each in node.keywords]):
                yield node.lineno, fault


def template_faults(path):
    text = path.read_text(encoding="utf-8")
    tree = Environment().parse(text)
    for node in tree.find_all(nodes.Name):
        if node.name == "_" and node.ctx != "load":
            yield node.lineno, "a variable hides _"
    for node in tree.find_all(nodes.Call):
        if getattr(node.node, "name", None) in FUNCTIONS:
            literals = [each.value for each in node.args if isinstance(each, nodes.Const)]
            for fault in call_faults(node.node.name, literals, [each.key for each in node.kwargs]):
                yield node.lineno, fault
    bare = " ".join(node.data for node in tree.find_all(nodes.TemplateData))
    attributes = re.findall(rf'\b(?:{"|".join(READ_ALOUD)})="([^"]*)"', bare)
    bare = re.sub(r'(?s)<(code|kbd|style)\b.*?</\1>|<[^<>]*>|[\w-]+="[^"]*"|&\w+;|CourseLens|UTC|\bhidden\b', " ", bare)
    for phrase in re.findall(r"[A-Za-z]{2,}(?: [A-Za-z]+)*", " | ".join([bare, *attributes])):
        yield 0, f"not marked: {phrase}"


def faults_in(path):
    return python_faults(path) if path.suffix == ".py" else template_faults(path)


def test_templates_have_no_bare_text_and_every_message_has_its_values():
    assert [f"{path}:{line}: {fault}" for path in FILES for line, fault in faults_in(path)] == []
