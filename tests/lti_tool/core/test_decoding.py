import pytest

from lti_tool.core.decoding import decode

ASCII = "7,The labs were useful and the lectures were clear\n"


@pytest.mark.parametrize("lines_before", [0, 7000])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "讲得很清楚，就是作业有点多"),
        ("big5", "老師講得很清楚，但是作業太多了"),
        ("cp1251", "Очень интересный курс"),
        ("cp1250", "Příliš rychlé, děkuji"),
        ("cp1252", "Très"),
        ("cp1252", "Très utile – “génial”\nDie Übungen waren größtenteils gut"),
        ("utf-16", "Très 张三"),
        ("utf-8-sig", "é"),
        ("utf-8", 'I typed <meta charset="gbk"> in the café'),
    ],
)
def test_text_survives_however_late_its_first_accent_comes(encoding, text, lines_before):
    before = ASCII * lines_before
    assert decode((before + text).encode(encoding))[len(before) :] == text


def test_a_web_page_may_declare_its_encoding():
    page = '<meta charset="iso-8859-15">5 €'
    assert decode(page.encode("iso-8859-15"), is_html=True) == page
