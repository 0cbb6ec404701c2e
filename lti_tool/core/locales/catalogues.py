"""Finding the messages in the source, and reading and writing the catalogues that translate them."""

import ast
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po
from jinja2 import Environment
from jinja2.ext import extract_from_ast

from engines.messages import Source

CODES = ("es", "zh_Hans")
_FUNCTIONS = ("_", "ngettext", "pgettext")


def _path(code: str) -> Path:
    return Path(__file__).with_name(f"{code}.po")


def read(code: str) -> Catalog:
    with _path(code).open("rb") as file:
        return read_po(file)


def write(code: str, catalogue: Catalog) -> None:
    with _path(code).open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)


def source_files() -> list[Path]:
    packages = (Path(str(files(name))) for name in ("engines", "lti_tool", "templates"))
    return sorted(
        path for package in packages for path in package.rglob("*") if path.suffix in (".py", ".html", ".svg")
    )


def messages_in(path: Path) -> Iterator[Source]:
    for function, texts in _calls(path):
        if function == "pgettext":
            yield Source(texts[1], context=texts[0])
        else:
            yield Source(*texts[: 2 if function == "ngettext" else 1])


def _calls(path: Path) -> Iterator[tuple[str, list[str]]]:
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".py":
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _FUNCTIONS:
                yield node.func.id, [str(each.value) for each in node.args if isinstance(each, ast.Constant)]
    else:
        for _line, function, texts in extract_from_ast(Environment().parse(text), _FUNCTIONS, babel_style=False):
            yield function, list(filter(None, texts or ()))


def updated(code: str) -> Catalog:
    """With an empty entry for each new message, and without those that the source no longer has."""
    old = read(code)
    new = Catalog(old.locale, header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for path in source_files():
        for singular, plural, context in messages_in(path):
            known = old.get(singular, context)
            same = known is not None and known.pluralizable == bool(plural)
            new.add(
                (singular, plural) if plural else singular, known.string if known and same else None, context=context
            )
    for entry in new:
        # Babel takes "90% interval" for a placeholder.
        entry.flags.discard("python-format")
    return new
