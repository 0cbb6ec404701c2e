"""A file's bytes as text."""

from turbohtml.detect import detect


def decode(data: bytes, is_html: bool = False) -> str:
    """In the encoding that a browser would take it for, judged on the whole file. Lines end in a line feed."""
    # Only a web page may declare its encoding. In any other file, a <meta> tag is someone's text.
    codec = detect(data if is_html else data.replace(b"<", b"=")).codec
    text = data.decode(codec or "utf-8", "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")
