"""A teacher's HTML as we show it: maths converted, images taken in, and nothing left that can act or load."""

import base64
import binascii
import hashlib
import re
import unicodedata
from collections.abc import Callable
from html import escape, unescape
from urllib.parse import unquote, unquote_to_bytes

import nh3
from selectolax.lexbor import LexborHTMLParser, LexborNode

from engines.questions.records import GAP, IMAGE, Html, gap
from lti_tool.core.question_banks import styles
from lti_tool.core.question_banks.images import read_image
from lti_tool.core.question_banks.limits import MAX_HTML, MAX_HTML_TAGS
from lti_tool.core.question_banks.maths import mathml, with_maths
from lti_tool.core.question_banks.records import BrokenQuestion, Cause, Image

# The bytes behind an image's address, or None if the export does not hold them.
Files = Callable[[str], bytes | None]
# Until it is sanitised, a stem marks a gap with characters that Unicode reserves for a program's own use.
RAW_GAP = re.compile("\ufdd0([0-9]{1,4})\ufdd1")

_TAGS = re.findall(
    r"\w+",
    """a abbr b bdi bdo blockquote br caption cite code dd del details dfn div dl dt em figcaption figure h3 h4 hr i img
    ins kbd li mark ol p pre q rp rt ruby s samp small span strong sub summary sup table tbody td tfoot th thead tr u ul
    var math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mspace msqrt
    mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none semantics""",
)
_MATHS_ATTRIBUTES = re.findall(
    r"\w+",
    """accent accentunder alttext columnspan depth display displaystyle fence form height largeop linethickness lspace
    mathvariant maxsize minsize movablelimits notation rowspan rspace scriptlevel separator stretchy symmetric voffset
    width""",
)
_ATTRIBUTES = {
    "*": {"dir", "lang"},
    "a": {"href"},
    "abbr": {"title"},
    "img": {"src", "alt", "width"},
    "ol": {"start", "type", "reversed"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    **{tag: set(_MATHS_ATTRIBUTES) for tag in _TAGS[_TAGS.index("math") :]},
}
# The page has headings of its own, and the other tags are obsolete.
_RENAMED = {
    "h1": "h3",
    "h2": "h3",
    "h5": "h4",
    "h6": "h4",
    "tt": "code",
    "strike": "s",
    "center": "div",
    "font": "span",
}
_OLD_TAG = re.compile(rf"(</?)({'|'.join(_RENAMED)})(?=[\s>])", re.IGNORECASE)
_UNSEEN = "script, style, title, template, noscript, annotation, annotation-xml, [hidden], .d-none, .hidden-readable"
_MEDIA = "audio, video, iframe, object, embed, applet, canvas, jsxgraph"
_OWN_FILE = re.compile(r"@@PLUGINFILE@@|FILEBASE|^/(?:\w+/\d+/)?files/")
_WEB = re.compile(r"https?://", re.IGNORECASE)
_DATA = re.compile(r"data:[^,\"']{0,100},[^\"'<>]+")
_TAG = r'(?:[^>"]|"[^"]*")*>'
_BLOCK = re.compile(rf"</?(?:p|div|br|li|tr|td|th|h3|h4|pre|dd|dt|blockquote)\b{_TAG}")
_WRAPPED = re.compile(r"<(p|div|span)>((?:(?!</?\1\b).)*)</\1>|<(div)>(\s*<p>(?:(?!</?div\b).)*)</div>", re.DOTALL)


def no_files(address: str) -> None:
    return None


def raw_gap(part: int) -> str:
    return f"\ufdd0{part}\ufdd1"


def plain_text(html: Html) -> str:
    """Of sanitised HTML, on one line. A formula reads as its TeX."""
    if "<" in html:
        html = re.sub(r'<math\b[^>]*? alttext="([^"]*)".*?</math>', _formula_text, html, flags=re.DOTALL)
        html = re.sub(f"<img{_TAG}", _image_text, GAP.sub("_____", html))
        html = re.sub(f"<{_TAG}", "", _BLOCK.sub(" ", html).replace("<sup>", "^"))
    return " ".join(unescape(html).split())


class Sanitiser:
    """For the texts of one question. It gathers their images."""

    def __init__(self, files: Files) -> None:
        self.images: dict[str, Image] = {}
        self._files = files
        self._done: dict[tuple[str, bool], Html] = {}

    def clean(self, html: str, is_feedback: bool = False) -> Html:
        """A question can do without what its feedback embeds from elsewhere, so that becomes a link."""
        html = unicodedata.normalize("NFC", html)
        if not re.search(r"[<>&\\$\0]", html) and len(html) <= MAX_HTML:
            return html.strip()
        if (html, is_feedback) not in self._done:
            self._done[html, is_feedback] = self._clean(html, is_feedback)
        return self._done[html, is_feedback]

    def stem(self, html: str) -> Html:
        cleaned = self.clean(html)
        in_maths = any(RAW_GAP.search(each) for each in re.findall("<math.*?</math>", cleaned, re.DOTALL))
        if in_maths or sorted(RAW_GAP.findall(cleaned)) != sorted(RAW_GAP.findall(html)):
            raise BrokenQuestion(Cause.BAD_GAP)
        return RAW_GAP.sub(lambda found: gap(int(found[1])), cleaned)

    def _clean(self, html: str, is_feedback: bool) -> Html:
        check_size(html)
        page = LexborHTMLParser("<body>" + _OLD_TAG.sub(_renamed, with_maths(html)))
        body = page.body
        assert body
        for node in body.css("svg"):
            _replace(node, f'<img src="{escape(_as_data(node))}">')
        for node in reversed(body.css(f":is({_UNSEEN})")):
            node.decompose(recursive=False)
        # Showing what the teacher hid could give the answer away.
        for node in reversed(body.css("[style]")):
            if styles.is_hidden(_attribute(node, "style")):
                node.decompose(recursive=False)
        for node in reversed(body.css(f"{_MEDIA}, a[href], img")):
            self._take_in(node, is_feedback)
        for node in reversed(body.css("mfenced")):
            _unfence(node)
        for node in body.css("[style], [color]"):
            style = f"{_attribute(node, 'style')};color:{_attribute(node, 'color')}"
            node.attrs["class"] = " ".join(styles.classes_for(style))
        cleaned = _CLEANER.clean(body.inner_html or "").replace(' class=""', "").strip()
        while wrapped := _WRAPPED.fullmatch(cleaned):
            cleaned = (wrapped[2] or wrapped[4] or "").strip()
        return cleaned if plain_text(cleaned) else ""

    def _take_in(self, node: LexborNode, is_feedback: bool) -> None:
        if node.tag == "a":
            address = _attribute(node, "href")
            if not is_feedback and _OWN_FILE.search(address) and node.text().strip():
                raise BrokenQuestion(Cause.MEDIA, _file_name(address))
            return
        if tex := _equation(node):
            return _replace(node, mathml(tex))
        address = _attribute(node, "src") or _attribute(node.css_first("source") or node, "src")
        content = self._content(address) if node.tag == "img" else None
        if content is None:
            if is_feedback and _WEB.match(address):
                return _replace(node, f'<a href="{escape(address)}">{escape(address)}</a>')
            missing = Cause.REMOTE_IMAGE if _WEB.match(address) else Cause.MISSING_IMAGE
            raise BrokenQuestion(missing if node.tag == "img" else Cause.MEDIA, _file_name(address))
        if (image := read_image(content)) is None:
            raise BrokenQuestion(Cause.BAD_IMAGE, _file_name(address))
        name = hashlib.sha256(image.content).hexdigest()[:32]
        self.images[name] = image
        node.attrs["src"] = f"image:{name}"
        # Canvas makes the file's name the description, and a name can tell the answer.
        alt = _attribute(node, "alt")
        node.attrs["alt"] = "" if re.search(r"\.(png|jpe?g|gif|svg|webp)$", alt, re.IGNORECASE) else alt

    def _content(self, address: str) -> bytes | None:
        if not address.startswith("data:"):
            return self._files(address)
        header, _, data = address.partition(",")
        return from_base64(unquote(data)) if header.endswith("base64") else unquote_to_bytes(data)


def check_size(html: str) -> None:
    """Images written into the text have a limit of their own."""
    if html.count("<") > MAX_HTML_TAGS or (len(html) > MAX_HTML and len(_DATA.sub("", html)) > MAX_HTML):
        raise BrokenQuestion(Cause.TOO_LARGE)


def from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text.encode() + b"==")
    except binascii.Error:
        return b""


def _allowed_value(tag: str, name: str, value: str) -> str | None:
    if "\ufdd0" in value or (name, value) == ("dir", "ltr"):
        return None
    if name in ("src", "href"):
        return value if re.match("image:[0-9a-f]{32}$" if name == "src" else "(?i)https?://|mailto:", value) else None
    return value


_CLEANER = nh3.Cleaner(
    tags=set(_TAGS),
    attributes=_ATTRIBUTES,
    attribute_filter=_allowed_value,
    allowed_classes=dict.fromkeys(_TAGS, styles.CLASSES),
    url_schemes={"http", "https", "mailto", "image"},
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def _attribute(node: LexborNode, name: str) -> str:
    return (node.attributes.get(name) or "").strip()


def _renamed(found: re.Match[str]) -> str:
    return found[1] + _RENAMED[found[2].lower()]


def _replace(node: LexborNode, html: str) -> None:
    body = LexborHTMLParser(f"<body>{html}").body
    assert body and body.first_child
    node.replace_with(body.first_child)


def _as_data(svg: LexborNode) -> str:
    for name, value in (("xmlns", "http://www.w3.org/2000/svg"), ("xmlns:xlink", "http://www.w3.org/1999/xlink")):
        if name not in svg.attributes:
            svg.attrs[name] = value
    source = (svg.html or "").replace("&nbsp;", "\xa0")
    return f"data:image/svg+xml;base64,{base64.b64encode(source.encode()).decode()}"


def _equation(node: LexborNode) -> str:
    """Canvas writes a formula as an image that carries its TeX."""
    if "equation_image" not in _attribute(node, "class") and "/equation_images/" not in _attribute(node, "src"):
        return ""
    in_address = unquote(unquote(_attribute(node, "src").partition("/equation_images/")[2].partition("?")[0]))
    return _attribute(node, "data-equation-content") or _attribute(node, "title") or in_address


def _unfence(node: LexborNode) -> None:
    """Browsers no longer draw <mfenced>, which equation editors still write."""
    marks = {"open": "(", "close": ")", "separators": ","} | node.attributes
    first, last, between = (f"<mo>{escape(marks[name] or '')[:6]}</mo>" for name in ("open", "close", "separators"))
    inside = between.join(each.html or "" for each in node.iter())
    row = LexborHTMLParser(f"<math><mrow>{first}{inside}{last}</mrow></math>").css_first("mrow")
    assert row
    node.replace_with(row)


def _file_name(address: str) -> str:
    if address.startswith("data:"):
        return ""
    path = address.partition("?")[0]
    return path if _WEB.match(path) else unquote(path.rpartition("/")[2])


def _formula_text(found: re.Match[str]) -> str:
    return escape(unescape(found[1]))


def _image_text(found: re.Match[str]) -> str:
    """Options that are only pictures must still read differently."""
    alt, name = re.search(r' alt="([^"]+)"', found[0]), IMAGE.search(found[0])
    return f" [{escape(unescape(alt[1])) if alt else '🖼 ' + (name[1][:4] if name else '')}] "
