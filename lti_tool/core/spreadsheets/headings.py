"""What a heading suggests. It is only ever weighed with the cells below it; see `contents`."""

import re

import regex

from lti_tool.core.spelling import folded

_NUMBERING = r"(?:\([^()]{1,20}\) |q?\d+\W+)?\W*"
_COMMENTS = (
    r"text|answers?|responses?|reviews?|feedback|remarks?|remarques?|[ck]omm?ent\w*|sugg?est\w*|sugerencias?|observa\w+"
    r"|anmerkung\w*|bemerkung\w*|opmerking\w*|коммент\w+|отзыв\w*|ملاحظات|góp ý|nhận xét|saran|意见|建议|评论|留言|感想"
    r"|コメント|의견"
)
_ONLY_COMMENTS = regex.compile(rf"{_NUMBERING}(?:(?:any|other|further|additional|general|your) )*(?:{_COMMENTS})\W*")
_OPEN = regex.compile(
    r"\b(?:[ck]omm?ent(?:s|a\w+|i|o)?\b(?! (?:vous|tu|t'))|sugg?e[sr]t?|feedback|remar[kq]|improv|chang|why\b|explain"
    r"|describe|anything|else\b|(?:dis)?liked?\b|enjoy|well\b|thoughts|opinion|mejor|cambi|por qué|amélior|pourquoi"
    r"|verbesser|warum|melhor|miglior|почему|улучш)|建议|建議|意见|意見|感想|改进|改善|为什么|收获|개선|의견"
)
_NAME = regex.compile(
    r"\b(?:(?:sur|user|nick|first|last|full|vor|nach)?names?(?! (?:one|a|an|two|three|some|the|any)\b)"
    r"|(?:pré)?noms?|nombres?(?! d[e'])|apellidos?|(?:cog|sobre)?nome|(?:voor|achter)?naam|na[vm]n|nimi|nama|imię"
    r"|nazwisko|jméno|soyad\w*|họ (?:và )?tên|имя|фамилия|фио|ім'я|όνομα|(?:ال)?اسم\w?|שם|नाम|initials|signature"
    r"|who are you)\b|姓名|名字|昵称|氏名|名前|이름|성명|ชื่อ"
)
_WHO = regex.compile(r"\b(?:whom?|whose|qui[eé]n(?:es)?|quem|wer|кто|kto|siapa)\b|^\W*(?:avec )?qui\b|[谁誰]")
_CLOSED = regex.compile(
    r"\b(?:which|select|choose|tick|that apply|cu[aá]l(?:es)?|seleccion\w*|lequel|lesquel\w*|cochez"
    r"|welche\w*)\b|哪|[多单]选"
)
_ID = regex.compile(
    r"\b(?:id|uid|login|(?:student|roll|registration|candidate|response) (?:number|no)|matri[ck]\w+|mssv|nim)\b"
    r"|学号|學號|序号|编号|工号|学籍番号|학번"
)
_ADDRESS = regex.compile(
    r"\b(?:e-?mail|courriel|correo|ip|(?:tele)?phone|tel[eé][fp]\w+|mobile|whatsapp|(?<!to )address|adresse"
    r"|contact (?:details|info\w*|number))\b|邮箱|电话|手机号|微信号|联系方式|地址|メール"
)
_GROUP = regex.compile(
    rf"{_NUMBERING}(?:(?:what is|what's|your|tutorial|lab) )*(?:groups?|sections?|class|您?你?的?班级)\W*"
)
_TIME = regex.compile(r"time|date|\b(?:at|ts|epoch|when|submitted|created|fecha|datum|zeit)\b|时间|時間|日期")
_DURATION = regex.compile(
    r"\b(?:duration|elapsed|(?:run|cpu|exec\w*) ?(?:time|seconds)|time (?:taken|spent|used)|dauer|durée|duración|ms)\b"
    r"|所用时间|用时|耗时|运行时间"
)


def words_of(heading: str) -> str:
    """In lower case, with "RecipientLastName" and "last_name" taken apart."""
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading[:300]))


def is_question(heading: str) -> bool:
    return any(mark in heading for mark in "?？؟")


def says_comments(heading: str) -> bool:
    """Whether it says just that, as "Any other comments?" does."""
    return bool(_ONLY_COMMENTS.fullmatch(words_of(heading)))


def invites_writing(heading: str) -> bool:
    return says_comments(heading) or bool(_OPEN.search(words_of(heading)))


def asks_name(heading: str) -> bool:
    return bool(_NAME.search(words_of(heading)))


def asks_who(heading: str) -> bool:
    return bool(_WHO.search(words_of(heading)))


def offers_choices(heading: str) -> bool:
    return bool(_CLOSED.search(words_of(heading)))


def asks_id(heading: str) -> bool:
    return bool(_ID.search(words_of(heading)))


def asks_address(heading: str) -> bool:
    return bool(_ADDRESS.search(words_of(heading)))


def asks_group(heading: str) -> bool:
    return bool(_GROUP.fullmatch(words_of(heading)))


def says_time(heading: str) -> bool:
    return bool(_TIME.search(words_of(heading)))


def says_duration(heading: str) -> bool:
    return bool(_DURATION.search(words_of(heading)))
