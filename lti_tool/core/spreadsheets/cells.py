"""What one cell looks like."""

import regex

_LONGEST = 300
"""Only sentences are longer, and no pattern need look further."""
_RARE = 3.6
"""On the Zipf scale: about four in a million words."""
_WIDESPREAD = ("en", "es", "fr", "de", "pt", "vi")

NUMBER = regex.compile(r"[-+−]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)? ?%?")
_CLOCK = r"\d\d?(?:[:.]| ?h ?)\d\d"
_DATE = regex.compile(
    r"(?:\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[.日일]?|\d\d?([-/.]) ?\d\d?\1 ?(?:\d{4}|\d\d)"
    r"|\d\d?[- ]\p{L}{3,10}\.?[- ](?:\d{4}|\d\d)|\p{L}{3,10}\.? \d\d?, \d{4})"
    rf"(?:[ ,T]+(?:\p{{L}}{{1,4}}\.? ?)?{_CLOCK}[\d:.,]*(?:[ +\-]*[\p{{L}}\d:.]{{1,6}}){{0,4}}+)?"
)
# As in "Monday, 2 March 2026, 10:15 AM": a year, a word and a time.
WORDED_DATE = regex.compile(
    rf"(?=.{{12,60}}$)(?=.*\d{{4}})(?=.*\p{{L}}{{3}})(?!(?:\S+\s+){{9}})(?!.*\d{{4}}(?: \p{{L}}+){{3}})"
    rf".*{_CLOCK}\W*(?:\w{{1,4}}\W*){{0,2}}"
)
_DURATION = regex.compile(
    r"(?i)\d+:\d\d(?::\d\d)?(?:\.\d+)?|(?:\d+(?:[.,]\d+)? ?"
    r"(?:se[ckg]\p{L}*+|min\p{L}*+|hours?|hrs?|days?|std|ms|[smh]|毫?秒|分钟?|小时|天)\.? ?)++"
)
_ADDRESS = regex.compile(r"[^\s@]@[\w-]+\.\w|(?<![\d.])(?:\d{1,3}\.){3}[\d*]{1,3}|(?i:\b(?:[\da-f]{0,4}:){4,7}[\da-f])")
_PHONE = regex.compile(r"\+?\(?\d(?:[ ()-]{0,2}\d){7,14}")
_CODE = regex.compile(r"(?=.*\d)[A-Za-z\d_./:#=+*-]+")
_FILE = regex.compile(r"(?i)(?:https?://\S+\s*)++|(?:\S+ ){0,4}\S+\.(?:pdf|docx?|pptx?|xlsx?|png|jpe?g|zip|txt)")
_NOTHING = regex.compile(
    r"(?i)[\W_]*+(?:no|none|nope|nothing|nil|null|n/?a|nan|nada|rien|nein|non|无|没有|暂无)?[\W_]*"
)
_SKIPPED = frozenset({"(空)", "(跳过)", "（空）", "（跳过）"})
_SCALE = regex.compile(
    r"(?i)(?:\d+\W{1,3})?(?:(?:strongly|somewhat|slightly|very|extremely|moderately|quite|not|neither|nor|or|at all"
    r"|très|plutôt|pas|tout à fait|muy|muito|totalmente|de|en|sehr|eher|nicht) |非常|比较|很|不|太|基本|完全)*+"
    r"(?:(?:dis)?agree|(?:dis|un|in)?satisf\w+|neutral|(?:un)?likely|always|often|sometimes|rarely|never|yes|maybe|true"
    r"|false|d'accord|(?:des)?acuerdo|concordo|discordo|(?:un)?zufrieden|oui|ja|sí|sim|满意|同意|符合|一般|是|否)"
    r"(?: n?or \w+)?(?: \(\d+\))?"
)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_BESIDE_A_NAME = regex.compile(r"\(.*?\)|[A-Za-z]*\d[A-Za-z\d]*|\s[-–]\s")
_WORD = r"\p{Lu}(?:[\p{L}\p{M}'’-]++|\.)?+"
_PARTICLE = r"(?:d[aeiou]s?|del|della|der|den|van|von|la|le|bin|binti|al|el|y|e)"
_CASED_NAME = regex.compile(rf"(?:(?:Dr|Mrs?|Ms|Prof)\.? )?{_WORD}(?:(?:,? |(?<=\.))(?:{_PARTICLE} )*{_WORD}){{0,4}}")
_SURNAMES = (
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅高郑鄭梁谢謝宋唐许許韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任"
    "卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严欧莫孔向常汤康易乔赖文施洪"
    "佐鈴伊渡山中加吉松井木김이박최정강조윤장임한오서신권황안송류전홍"
)
_EAST_ASIAN_NAME = regex.compile(rf"[{_SURNAMES}][\p{{Han}}\p{{Hangul}}]{{1,2}}|\p{{Han}}{{1,3}}\s\p{{Han}}{{1,3}}")
_FEW_WORDS = regex.compile(r"[\p{L}\p{M}'’_-]++(?:[ .][\p{L}\p{M}'’_-]++){0,3}")
_EVERYDAY = regex.compile(
    r"(?i)\b(?:the|and|of|for|it|is|was|not|no|too|very|more|less|all|good|great|nice|fine|ok|okay|bad|excellent|fast"
    r"|slow|hard|easy|thanks?|everything|nothing|me|please|trop|très|bien|muy|más|zu|sehr|gut|mehr)\b|[太很了的不好]"
)


def is_skipped(cell: str) -> bool:
    """Some forms write a marker where a question was not answered."""
    return not cell or cell in _SKIPPED


def says_nothing(cell: str) -> bool:
    return len(cell) < 20 and bool(_NOTHING.fullmatch(cell))


def length(cell: str) -> float:
    """In words. Scripts without spaces have about two characters to a word."""
    rest, unspaced = _UNSPACED.subn(" ", cell[:_LONGEST])
    return len(rest.split()) + int(unspaced) / 2


def is_sentence(cell: str) -> bool:
    return length(cell) >= 5 and not is_name(cell)


def is_number(cell: str) -> bool:
    return _is(NUMBER, cell)


def is_date(cell: str) -> bool:
    return _is(_DATE, cell) or _is(WORDED_DATE, cell)


def is_duration(cell: str) -> bool:
    return _is(_DURATION, cell)


def is_address(cell: str) -> bool:
    return len(cell) < _LONGEST and len(cell.split()) <= 5 and bool(_ADDRESS.search(cell))


def is_code(cell: str) -> bool:
    return _is(_CODE, cell) or _is(_PHONE, cell)


def is_file(cell: str) -> bool:
    return _is(_FILE, cell)


def is_on_a_scale(cell: str) -> bool:
    return _is(_SCALE, cell)


def is_name(cell: str) -> bool:
    """Whether it is written as names are, perhaps with a number or a note in brackets. So is "Weekly Quizzes"."""
    bare = _without_numbers(cell)
    return (_is(_CASED_NAME, bare) or _is(_EAST_ASIAN_NAME, bare)) and not _EVERYDAY.search(bare)


def is_full_name(cell: str) -> bool:
    bare = _without_numbers(cell)
    return is_name(cell) and (" " in bare or _is(_EAST_ASIAN_NAME, bare))


def could_be_a_name(cell: str) -> bool:
    """Also in lower case, or in a script that has no capitals."""
    bare = _without_numbers(cell)
    return is_name(cell) or (_is(_FEW_WORDS, bare) and length(bare) <= 4 and not _EVERYDAY.search(bare))


def could_be_a_full_name(cell: str) -> bool:
    """Two words or more, of which one is rare in every widespread language, as most surnames are."""
    from wordfreq import zipf_frequency

    words = _without_numbers(cell).split()
    rare = (all(zipf_frequency(word, language, "small") < _RARE for language in _WIDESPREAD) for word in words)
    return len(words) > 1 and could_be_a_name(cell) and any(rare)


def _without_numbers(cell: str) -> str:
    return " ".join(_BESIDE_A_NAME.sub(" ", cell).split()) if len(cell) < 80 else ""


def _is(form: "regex.Pattern[str]", cell: str) -> bool:
    return len(cell) < _LONGEST and bool(form.fullmatch(cell))
