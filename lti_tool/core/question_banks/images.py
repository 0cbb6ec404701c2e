"""An image's bytes, known by their contents and made harmless."""

import re

from lxml import etree

from lti_tool.core.question_banks.limits import MAX_IMAGE_BYTES
from lti_tool.core.question_banks.records import Image

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavif",
    "image/bmp": rb"BM....\0\0\0\0",
}
_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"
_DRAWING = re.compile(
    "svg|g|a|switch|defs|symbol|use|style|title|desc|path|rect|circle|ellipse|line|polyline|polygon|text|tspan|textPath"
    "|image|marker|pattern|clipPath|mask|linearGradient|radialGradient|stop|filter|fe[A-Za-z]+"
)
_INSIDE = re.compile(r"#|data:image/(png|jpeg|gif|webp);")
# A backslash can spell either of the others in CSS.
_LOADS = re.compile(r"""url\((?!\s*['"]?#)|@import|image-set|\\""", re.IGNORECASE)
_PRESENTATION = re.compile(r"(fill|stroke|font|text|stop|marker|clip)[a-z-]*|opacity|color|display|visibility")


def read_image(content: bytes) -> Image | None:
    """None for anything that a browser would not show."""
    if len(content) > MAX_IMAGE_BYTES:
        return None
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return Image(media_type, content)
    try:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(content.strip(), parser)
    except etree.LxmlError:
        return None
    declarations = root.getroottree().docinfo.internalDTD
    if root.tag != f"{_SVG}svg" or (declarations is not None and declarations.entities()):
        return None
    return Image("image/svg+xml", etree.tostring(root)) if _clean(root) else None


def _clean(root: etree._Element) -> bool:
    """Keeps only what draws. False if the drawing needs another file."""
    for node in list(root.iter()):
        name = node.tag.removeprefix(_SVG) if isinstance(node.tag, str) and node.tag.startswith(_SVG) else ""
        if not _DRAWING.fullmatch(name) or (name == "style" and _LOADS.search("".join(node.itertext()))):
            node.getparent().remove(node)
            continue
        # Our content security policy may block a style attribute, but not the attributes that it stands for.
        for key, _, value in (each.partition(":") for each in node.get("style", "").split(";")):
            if _PRESENTATION.fullmatch(key.strip()):
                node.set(key.strip(), value.strip())
        for key, value in node.items():
            is_link = key.removeprefix(_XLINK) == "href"
            if is_link and _INSIDE.match(value):
                continue
            if is_link and name != "a":
                return False
            if is_link or key.lower().startswith("on") or key.endswith("}base") or _LOADS.search(value):
                del node.attrib[key]
    return True
