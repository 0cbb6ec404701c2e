"""The concept map in Chromium: from the first launch to an edited map, and then at 300 concepts on a phone."""

from random import Random

from playwright.sync_api import expect

from sample_lms.synthetic.material import add_material
from support.browser import photograph

PATIENCE_MS = 120_000
NEAR_ITS_END = """line => {
  const { x, y } = line.getPointAtLength(line.getTotalLength() - 12).matrixTransform(line.getScreenCTM());
  return [x, y];
}"""


def large_map(size):
    random = Random(0)
    pairs = {(after - random.randint(1, min(after, 40)), after) for after in range(1, size) for _ in range(2)}
    return "\n".join(["prerequisite,concept", *(f"topic {before},topic {after}" for before, after in sorted(pairs))])


def test_a_teacher_answers_explores_and_edits_the_map(live, page):
    page.set_default_timeout(PATIENCE_MS)
    page.set_viewport_size({"width": 1280, "height": 1200})
    course = live.add_course(12, parts=[add_material])
    frame = live.enter(page, course, course.teacher)
    own_links = frame.locator(".edge.own")

    def go(tab):
        frame.get_by_role("navigation").get_by_role("link", name=tab, exact=True).click()

    def settle():
        expect(frame.locator("[data-progress]")).to_have_count(0, timeout=PATIENCE_MS)

    go("Concept map")
    frame.get_by_role("link", name="Check the concepts").click()
    frame.get_by_role("radiogroup", name="string", exact=True).get_by_label("Remove").check()
    frame.get_by_role("radiogroup", name="recursion", exact=True).get_by_label("Core").check()
    frame.get_by_role("radiogroup", name="for loop", exact=True).get_by_label("Merge", exact=True).check()
    frame.get_by_label("Merge for loop into").fill("while loop")
    photograph(page, "concepts-review")
    frame.get_by_role("button", name="Save and show the map").click()
    expect(frame.get_by_text("removed 1 and merged 1")).to_be_visible()
    settle()
    first = frame.locator("#question").inner_text()
    frame.get_by_role("button", name="Yes").press("Enter")
    expect(frame.locator("#question")).not_to_have_text(first)
    expect(own_links).to_have_count(1, timeout=PATIENCE_MS)
    expect(frame.get_by_role("button", name="Yes")).to_be_focused()
    settle()
    photograph(page, "concepts-map")

    # A few pixels beside the arrow's end is near enough.
    own_links.scroll_into_view_if_needed()
    x, y = own_links.locator(".line").evaluate(NEAR_ITS_END)
    corner = frame.frame_element().bounding_box()
    page.mouse.click(corner["x"] + x + 4, corner["y"] + y + 4)
    expect(frame.locator(".links").get_by_text("Set by you")).to_be_visible()
    frame.get_by_role("link", name="Back to the map").click()

    frame.locator(".node[data-name='recursion'] a").press("Enter")
    expect(frame.locator(".concept-name")).to_have_text("recursion")
    with page.context.expect_page() as opened:
        frame.locator(".passage a").first.click()
    expect(opened.value.get_by_role("heading", name="Recursion")).to_be_visible()
    opened.value.close()
    frame.get_by_label("Another prerequisite").fill("call stack")
    frame.get_by_label("Another prerequisite").press("Enter")
    expect(frame.locator(".edge.own[data-from='call stack'][data-to='recursion']")).to_have_count(
        1, timeout=PATIENCE_MS
    )
    frame.get_by_label("Another concept that needs it").fill("call stack")
    frame.get_by_label("Another concept that needs it").press("Enter")
    expect(frame.get_by_role("alert")).to_contain_text("recursion → call stack → recursion")
    photograph(page, "concepts-focus")
    for tab in ("List", "Used early", "Your answers", "Changes", "Material", "Settings"):
        go(tab)
        expect(frame.locator(".subtabs [aria-current]")).to_have_text(tab)
        photograph(page, f"concepts-{tab}")

    with page.expect_download() as download:
        frame.get_by_role("link", name="Export SVG").click()
    assert "call stack" in download.value.path().read_text(encoding="utf-8")
    frame.get_by_label("File").set_input_files(
        {"name": "map.csv", "mimeType": "text/csv", "buffer": large_map(300).encode()}
    )
    frame.get_by_role("button", name="Preview the import").click()
    expect(frame.locator("#outcome")).to_contain_text("300 concepts added")
    photograph(page, "concepts-import")
    frame.get_by_role("button", name="Import", exact=True).click()
    expect(frame.get_by_text("Imported map.csv")).to_be_visible(timeout=PATIENCE_MS)
    settle()
    assert 20 <= frame.locator(".node").count() <= 60
    photograph(page, "concepts-large")

    page.set_viewport_size({"width": 380, "height": 1200})
    expect(frame.locator(".outline").get_by_role("link", name="recursion", exact=True)).to_be_visible()
    frame.get_by_label("Find a concept").fill("topic 250")
    frame.get_by_label("Find a concept").press("Enter")
    expect(frame.locator(".concept-name")).to_have_text("topic 250")
    assert frame.locator(".node").count() < 30
    assert frame.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")
    photograph(page, "concepts-phone")
