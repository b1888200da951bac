"""Every page of the built site, opened from file:// in Chromium."""

import functools
import gzip
import itertools
import json
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import nbformat
import pytest

from tests.book.built import PAGES, PHONE, ROOT, SITE, needs_site

TYPESET = "!document.querySelector('article .math') || document.querySelector('mjx-container')"
SETTLE = """async () => {
    for (const image of document.images) image.loading = "eager";
    await Promise.allSettled([...document.images].map((image) => image.decode()));
}"""
TEXTS = "(all) => all.map((element) => element.textContent)"
COLOURS = "(all) => all.map((element) => getComputedStyle(element).color)"
EDGES = """(all) => all
    .filter((element) => element.checkVisibility())
    .map((element) => element.getBoundingClientRect())
    .flatMap((box) => [box.left, box.right])"""
FOLD = """() => {
    for (const box of document.querySelectorAll(".toggle")) box.classList.add("toggle-hidden");
}"""
UNFOLD = """() => {
    for (const box of document.querySelectorAll(".toggle-hidden")) {
        box.classList.remove("toggle-hidden");
    }
    for (const code of document.querySelectorAll("article details")) code.open = true;
}"""
TWO_FRAMES = "async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame) }"
# The symbols and numbers are measured, since their boxes may hide what overflows.
FORMULAS_CUT_OFF = """() => {
    const isCut = (formula) => {
        const room = formula.closest("p, li, dd, div").getBoundingClientRect();
        return [...formula.querySelectorAll("mjx-c")].some((symbol) => {
            const box = symbol.getBoundingClientRect();
            return box.width > 0 && (box.left < room.left - 2 || box.right > room.right + 2);
        });
    };
    const items = window.MathJax?.startup.document.getMathItemsWithin("article") ?? [];
    const inText = items.filter((item) => !item.typesetRoot.closest("table"));
    return inText.filter((item) => isCut(item.typesetRoot)).map((item) => item.math);
}"""
# Breaking may move a number to the end of its line, and must change nothing else.
FORMULAS_CHANGED = """(copies) => {
    const symbols = (root, which) => [...root.querySelectorAll(which)].map((c) => c.className);
    const read = (math) => {
        const inNumber = "mjx-c:is(mjx-labels *, mjx-number *)";
        return String([symbols(math, `mjx-c:not(${inNumber})`), symbols(math, inNumber)]);
    };
    const changed = copies.filter((copy) => read(copy) !== read(copy.previousElementSibling));
    return changed.map((copy) => copy.parentElement.textContent);
}"""
MARKS_LEFT_ALONE = """(formulas) => formulas.filter((formula) => {
    if (!/^[.,;:)]/.test(formula.nextSibling?.data ?? "")) return false;
    const mark = new Range();
    mark.setStart(formula.nextSibling, 0);
    mark.setEnd(formula.nextSibling, 1);
    return mark.getBoundingClientRect().top > formula.getBoundingClientRect().bottom - 3;
}).map((formula) => formula.textContent)"""
SCROLLING_UNSAID = """(boxes) => boxes
    .filter((box) => getComputedStyle(box).overflowX === "auto")
    .filter((box) => box.scrollWidth > box.clientWidth + 1)
    .filter((box) => !getComputedStyle(box, "::before").content.includes("Scroll"))
    .map((box) => box.textContent)"""
CODE_CUT_OFF = """(boxes) => boxes.filter((box) => {
    const probe = Object.assign(document.createElement("div"), { textContent: "m".repeat(85) });
    const code = [...box.childNodes];
    box.replaceChildren(probe);
    const isCut = probe.scrollWidth > probe.clientWidth;
    box.replaceChildren(...code);
    return isCut;
}).length"""

pytestmark = needs_site


def file_of(url):
    return Path(url2pathname(urlparse(url).path))


@pytest.fixture(scope="module", params=PAGES, ids=lambda file: file.stem)
def page(request, browser):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.problems = []
    page.fetched = []
    page.on("console", lambda note: note.type == "error" and page.problems.append(note.text))
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("requestfailed", lambda failed: page.problems.append(failed.url))
    page.on("request", lambda sent: page.fetched.append(sent.url))
    page.route("http*://**", lambda route: route.abort())
    page.goto(request.param.as_uri())
    page.wait_for_function(TYPESET)
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    page.evaluate("async () => { await document.fonts.ready; await window.fitted }")
    page.at_load = set(page.fetched)
    page.evaluate(SETTLE)
    yield page
    page.close()


def with_all(page, selector, function):
    """Pass a function the elements. The browser finds them many times faster than Playwright."""
    script = f"(selector) => ({function})([...document.querySelectorAll(selector)])"
    return page.evaluate(script, selector)


def unfold_at(page, size):
    """Give the window a size, and only then open the folds, as a reader does."""
    page.evaluate(FOLD)
    page.set_viewport_size(size)
    page.evaluate(TWO_FRAMES)
    page.evaluate(UNFOLD)


def test_the_site_has_a_front_door_and_the_pattern_chapter():
    assert (SITE / "index.html").exists()
    assert SITE / "book" / "02-infinity-laplacian.html" in PAGES


def test_the_download_is_the_source_with_the_output_of_its_cells(page):
    page.get_by_label("Download this page").click()
    with page.expect_download() as download:
        page.locator(".btn-download-source-button").click()
    source = ROOT / "book" / download.value.suggested_filename
    assert source.stem == file_of(page.url).stem
    saved = download.value.path()
    if source.suffix == ".md":
        assert saved.read_bytes() == source.read_bytes()
    else:
        cells = nbformat.read(saved, as_version=4).cells
        written = nbformat.read(source, as_version=4).cells
        assert [cell.id for cell in cells] == [cell.id for cell in written]
        assert [cell.source for cell in cells if cell.cell_type == "code"] == [
            cell.source for cell in written if cell.cell_type == "code"
        ]
        outputs = str([cell.get("outputs") for cell in cells])
        assert "data:image/webp" in outputs
        assert "_frames/" not in outputs


def test_no_error_and_no_external_request(page):
    assert page.problems == []
    assert [url for url in page.fetched if not url.startswith(("file:", "data:"))] == []


def test_all_mathematics_is_typeset(page):
    assert with_all(page, "article .math:not(:has(mjx-container))", TEXTS) == []
    assert with_all(page, "mjx-merror, mjx-mtext[style*=red]", TEXTS) == []


def test_every_picture_loads_and_is_described(page):
    facts = "all => all.map(i => [i.src, i.alt, i.naturalWidth])"
    images = with_all(page, "article img:not(.copybtn img)", facts)
    for source, alt, width in images:
        assert width > 0, source
        assert len(alt.split()) >= 5, f"{source} needs plots.show(fig, 'a description')"


@functools.cache
def compressed_size(file):
    return len(gzip.compress(file.read_bytes(), compresslevel=6))  # What servers commonly use.


def test_a_page_loads_under_two_megabytes_as_a_server_sends_it(page):
    files = [file_of(url) for url in page.at_load if url.startswith("file:")]
    assert sum(map(compressed_size, files)) < 2e6


def test_every_slider_position_has_a_frame(page):
    for explorer in page.query_selector_all(".explorer"):
        folder = file_of(explorer.query_selector("img").evaluate("image => image.src")).parent
        counts = [int(s.get_attribute("max")) + 1 for s in explorer.query_selector_all("input")]
        wanted = {"-".join(map(str, p)) for p in itertools.product(*map(range, counts))}
        assert {file.stem for file in folder.iterdir()} == wanted


def test_sliders_move_by_keyboard_and_change_the_picture(page):
    for explorer in page.query_selector_all(".explorer"):
        image = explorer.query_selector("img")
        pictures = set()
        for k, control in enumerate(explorer.query_selector_all("label")):
            slider = control.query_selector("input")
            stops = json.loads(slider.get_attribute("data-stops"))
            for key, index in ("Home", 0), ("ArrowRight", 1), ("End", len(stops) - 1):
                slider.press(key)
                file = file_of(image.evaluate("async i => (await i.decode(), i.currentSrc)"))
                assert file.stem.split("-")[k] == str(index)
                assert control.query_selector("output").text_content() == stops[index]
                assert slider.get_attribute("aria-valuetext") == stops[index]
                pictures.add(file.read_bytes())
        assert len(pictures) > 1


def test_sliders_are_labelled_in_the_colour_of_the_text_in_the_dark_theme(page):
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("document.documentElement.dataset.theme === 'dark'")
    [of_text] = with_all(page, "article", COLOURS)
    for colour in with_all(page, ".explorer label span, .explorer output", COLOURS):
        assert colour == of_text


def test_solutions_are_folded_and_open_by_keyboard(page):
    assert with_all(page, ".tag_solution:not(.admonition.solution *)", TEXTS) == []
    for solution in page.query_selector_all(".admonition.solution"):
        assert "toggle-hidden" in solution.get_attribute("class")
        solution.query_selector(".toggle-button").press("Enter")
        assert "toggle-hidden" not in solution.get_attribute("class")


def test_a_line_of_85_characters_fits_every_code_box_on_a_desktop(page):
    unfold_at(page, {"width": 1280, "height": 900})
    assert with_all(page, "article .cell_input pre", CODE_CUT_OFF) == 0


def test_a_phone_needs_no_sideways_scrolling(page):
    unfold_at(page, {"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert all(with_all(page, ".explorer input", "all => all.map(i => i.checkVisibility())"))
    for edge in with_all(page, ".picture img, .explorer input", EDGES):
        assert 0 <= edge <= 360


def test_a_phone_shows_every_formula_whole_with_its_number_and_punctuation(page):
    unfold_at(page, PHONE)
    assert page.evaluate(FORMULAS_CUT_OFF) == []
    assert with_all(page, "mjx-math.broken", FORMULAS_CHANGED) == []
    assert with_all(page, "article span.math", MARKS_LEFT_ALONE) == []


def test_a_table_that_scrolls_on_a_phone_says_so(page):
    unfold_at(page, PHONE)
    boxes = "article :has(> table, > div > table), article .cell_output pre"
    assert with_all(page, boxes, SCROLLING_UNSAID) == []


def test_the_whole_site_is_under_80_mb():
    files = [file for file in SITE.rglob("*") if file.is_file() and file.suffix != ".pdf"]
    assert 0 < sum(file.stat().st_size for file in files) < 80e6
