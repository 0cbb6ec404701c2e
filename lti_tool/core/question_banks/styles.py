"""The inline styles that carry meaning, as classes of question-html.css. Our pages allow no inline style."""

import colorsys
import re

_RULES = [
    (re.compile(pattern), name)
    for pattern, name in (
        (r"text-decoration[a-z-]*:[^;]*underline", "q-underline"),
        (r"text-decoration[a-z-]*:[^;]*line-through", "q-strike"),
        (r"text-decoration[a-z-]*:[^;]*overline", "q-overline"),
        (r"font-weight:(bold|[6-9]00)", "q-bold"),
        (r"font-style:italic", "q-italic"),
        (r"font-family:[^;]*(mono|courier|consolas)", "q-mono"),
        (r"white-space:pre", "q-spaces"),
        (r"vertical-align:super", "q-super"),
        (r"vertical-align:sub", "q-sub"),
        (r"list-style(-type)?:lower-(alpha|latin)", "q-lower-alpha"),
        (r"list-style(-type)?:upper-(alpha|latin)", "q-upper-alpha"),
        (r"list-style(-type)?:lower-roman", "q-lower-roman"),
        (r"list-style(-type)?:upper-roman", "q-upper-roman"),
        (r"(padding|margin)-left:[2-9]\dpx", "q-indent"),
        (r"text-align:center", "q-centre"),
        (r"justify-items:start", "q-start"),
        (r"justify-items:end", "q-end"),
        *((rf"border-{side}:0\.05em", f"q-rule-{side}") for side in ("top", "right", "bottom", "left")),
    )
]
# Each colour by the hue at which it ends, in degrees.
_HUES = {"red": 15, "orange": 65, "green": 170, "blue": 255, "purple": 330}
_NAMED = {"red": "f00", "orange": "fa0", "yellow": "ff0", "green": "080", "blue": "00f", "purple": "808"}
_COLOUR = re.compile(r"(?:^|;)(background-|background|)(?:color)?:([^;]*)")
_HIDDEN = re.compile(r"display:none|visibility:hidden")
CLASSES = {name for _, name in _RULES} | {f"q-{each}" for each in _HUES} | {"q-marked"}


def is_hidden(style: str) -> bool:
    return _HIDDEN.search(_compact(style)) is not None


def classes_for(style: str) -> list[str]:
    style = _compact(style)
    found = [name for pattern, name in _RULES if pattern.search(style)]
    for background, value in _COLOUR.findall(style):
        if name := _colour_name(value):
            found.append("q-marked" if background else f"q-{name}")
    return found


def _compact(style: str) -> str:
    return "".join(style.lower().split())


def _colour_name(value: str) -> str | None:
    """None for black, white and greys, which pasted text brings along without meaning anything."""
    value = f"#{_NAMED[value]}" if value in _NAMED else value
    if re.fullmatch("#[0-9a-f]{3}", value):
        channels = [int(each * 2, 16) for each in value[1:]]
    elif re.fullmatch("#[0-9a-f]{6}", value):
        channels = list(bytes.fromhex(value[1:]))
    elif found := re.match(r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})", value):
        channels = [int(each) for each in found.groups()]
    else:
        return None
    if max(channels) - min(channels) < 60:
        return None
    hue = 360 * colorsys.rgb_to_hsv(*channels)[0]
    return next((name for name, end in _HUES.items() if hue < end), "red")
