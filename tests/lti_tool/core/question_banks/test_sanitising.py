import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from lti_tool.core.question_banks.images import read_image
from lti_tool.core.question_banks.records import BrokenQuestion, Cause
from lti_tool.core.question_banks.sanitising import Sanitiser, plain_text

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink">{}</svg>'


def clean(html, **more):
    return Sanitiser(lambda address: b"not an image" if address == "bad.png" else None).clean(html, **more)


@pytest.mark.parametrize(
    "html",
    [
        "<script>go()</script><style>*{}</style><link rel=stylesheet href=/a><meta http-equiv=refresh><base href=/>",
        '<p onclick="go()" style="position:fixed" id="part0" class="button" data-gap="0" tabindex=1>',
        '<a href="javascript:go()">a</a><a href="/logout">b</a>',
        '<a href="image:x">c</a><a href=" data:text/html,a">d</a>',
        '<form action="/a"><input name="part0"><button formaction="/b">a</button></form></form></div></label>',
        '<math href="javascript:go()"><mtext><table><mglyph><style><!--</style><b title="--><b onclick=go()>">',
        "<noscript><p title='</noscript><b onmouseover=go()>'>",
        r"\(\text{<b onclick=go()>}\) \(\text{&lt;script&gt;}\) \(\text{\" onclick=\"go()}\)".replace('\\"', '"'),
        '<span data-gap="0"></span>',
    ],
)
def test_html_can_neither_act_nor_pose_as_the_page(html):
    for node in LexborHTMLParser(f"<body>{clean(html + ' text')}").css("body *"):
        assert re.fullmatch("p|a|b|span|table|math|mtext|mi|mo", node.tag)
        assert set(node.attributes) <= {"rel", "target", "alttext"}


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<pre><code>if a &lt; b:\n  $$x$$</code></pre>", "<pre><code>if a &lt; b:\n  $$x$$</code></pre>"),
        ('a <span style="display: none">key</span><b hidden>key</b>', "a"),
        (
            'a <span style="text-decoration: underline; color: #e03e2d">b</span>',
            'a <span class="q-underline q-red">b</span>',
        ),
        ('a <span style="color: rgb(33, 37, 41); background: #fff">b</span>', "a <span>b</span>"),
        (
            "<h1>a</h1><table><tr><td colspan=2>b",
            '<h3>a</h3><table><tbody><tr><td colspan="2">b</td></tr></tbody></table>',
        ),
        ("$5 or $6", "$5 or $6"),
        (r"\(a&lt;<br>b\)", '<math alttext="a&lt; b"><mi>a</mi><mo>&lt;</mo><mi>b</mi></math>'),
        ("$$5%$$", '<math alttext="5%" display="block"><mn>5</mn><mi>%</mi></math>'),
        (
            '<img class="equation_image" src="https://x/equation_images/y" title="y">',
            '<math alttext="y"><mi>y</mi></math>',
        ),
        ("<math><mfenced><mi>a</mi></mfenced></math>", "<math><mrow><mo>(</mo><mi>a</mi><mo>)</mo></mrow></math>"),
    ],
)
def test_what_carries_meaning_is_kept(html, expected):
    assert clean(html) == expected


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ('<img src="https://example.org/a.png">', Cause.REMOTE_IMAGE),
        ('<img src="@@PLUGINFILE@@/a.png">', Cause.MISSING_IMAGE),
        (f'<img src="image:{"0" * 32}">', Cause.MISSING_IMAGE),
        ('<img src="bad.png">', Cause.BAD_IMAGE),
        ('<audio><source src="a.mp3"></audio>', Cause.MEDIA),
        ('<iframe src="https://example.org/film"></iframe>', Cause.MEDIA),
        ('<a href="@@PLUGINFILE@@/data.csv">the data</a>', Cause.MEDIA),
        (r"\(\unknown\)", Cause.BAD_MATHS),
        (rf"\({'{' * 2000}\)", Cause.TOO_LARGE),
    ],
    ids=lambda each: each[:30],
)
def test_what_can_not_be_shown_is_not_shown_broken(html, cause):
    with pytest.raises(BrokenQuestion) as raised:
        clean(html)
    assert raised.value.cause == cause


def test_feedback_links_to_what_it_embeds():
    assert plain_text(clean('<iframe src="https://example.org/film"></iframe>', is_feedback=True)).endswith("/film")


def test_an_svg_keeps_only_what_draws():
    inside = """<script>go()</script><foreignObject><p xmlns="http://www.w3.org/1999/xhtml"/></foreignObject>
        <style>@import "a.css";</style><a xlink:href="javascript:go()"><set attributeName="href" to="javascript:go()"/>
        <rect onload="go()" fill="url(https://example.org/a)" style="stroke:red"/></a><use href="#a"/>"""
    content = read_image(SVG.format(inside).encode()).content.decode()
    assert content == SVG.format('<a><rect style="stroke:red" stroke="red"/></a><use href="#a"/>')
    assert read_image(SVG.format('<image href="https://example.org/a.png"/>').encode()) is None
    assert read_image(('<!DOCTYPE svg [<!ENTITY a "b">]>' + SVG.format("&a;")).encode()) is None
    sanitiser = Sanitiser(lambda address: None)
    assert sanitiser.clean('<svg viewBox="0 0 1 1" onload="go()"><circle r="1"/></svg>').startswith('<img src="image:')
    assert [b"onload" in each.content for each in sanitiser.images.values()] == [False]
