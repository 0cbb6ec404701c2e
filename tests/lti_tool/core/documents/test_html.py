import pytest

from lti_tool.core.documents.html import html_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("2 < 3 &amp; x&nbsp;&gt; 1", "2 < 3 & x > 1"),
        ("<p>photo<b>synthesis</b>\n in plants<br>and algae</p>after", "photosynthesis in plants\nand algae\nafter"),
        ("<ul><li>one<li>two</ul><table><tr><td>a<td>b</table>", "one\ntwo\na\nb"),
        ("<p>seen<script>run()</script><!-- note --></p><div hidden><p hidden>key</p></div>", "seen"),
        ("<pre>a = 1\nb = 2<pre>c</pre></pre>", "a = 1\nb = 2c"),
        ("<p>导<b>数</b></p>", "导数"),
        ("<frameset></frameset>", ""),
        ("<div>" * 100_000 + "deep", "deep"),
    ],
    ids=range(9),
)
def test_text_is_what_a_reader_sees(html, text):
    assert html_text(html) == text
