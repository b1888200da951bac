"""What a reader does with a page: sliders, full screen, folds, and the drawers of a phone."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.book.built import DESKTOP, PAGES, PHONE, needs_site

pytestmark = needs_site

IS_SHOWN = "image => image.complete && image.naturalWidth > 0"


class Connection:
    """Stands between a page and its frames, which can be sent, held back, or failing."""

    def __init__(self, page):
        self.frames = "sent"
        self.held = []
        page.route("**/_frames/**", self.serve)

    def serve(self, route):
        if self.frames == "sent":
            route.continue_()
        elif self.frames == "held":
            self.held.append(route)
        else:
            route.abort()

    def resume(self):
        self.frames = "sent"
        for route in self.held:
            self.serve(route)


@pytest.fixture(scope="module")
def chapter():
    """The smallest page with folds, and a slider that has five stops or more."""
    for file in sorted(PAGES, key=lambda file: file.stat().st_size):
        html = file.read_text(encoding="utf-8")
        if "solution dropdown" in html and re.search(r'max="([4-9]|\d\d)" value="\d+" auto', html):
            return file
    pytest.fail("no chapter has a long slider")


@pytest.fixture
def page(browser, chapter):
    page = browser.new_page(viewport=DESKTOP)
    page.connection = Connection(page)
    page.goto(chapter.as_uri())
    page.evaluate("async () => { await window.fitted }")
    yield page
    page.close()


@pytest.fixture
def explorer(page):
    long = "input:not([max='0'], [max='1'], [max='2'], [max='3'])"
    explorer = page.locator(f".explorer:has({long})").first
    explorer.slider = explorer.locator(long).first
    explorer.image = explorer.locator("img")
    explorer.notice = explorer.get_by_role("status")
    explorer.scroll_into_view_if_needed()
    explorer.image.evaluate("image => image.decode()")
    page.wait_for_timeout(300)  # The neighbours load.
    explorer.is_low = 2 * int(explorer.slider.input_value()) < int(
        explorer.slider.get_attribute("max")
    )
    return explorer


def test_the_next_frame_is_there_before_the_slider_moves(page, explorer):
    before = explorer.image.get_attribute("src")
    page.connection.frames = "failing"
    explorer.slider.press("ArrowRight" if explorer.is_low else "ArrowLeft")
    assert Path(explorer.image.get_attribute("src")).name != Path(before).name
    assert explorer.image.evaluate(IS_SHOWN)


def test_a_late_frame_is_announced_and_the_old_one_fades(page, explorer):
    page.connection.frames = "held"
    explorer.slider.press("End" if explorer.is_low else "Home")
    expect(explorer.notice).to_have_text("Loading…")
    expect(explorer.notice).to_have_css("opacity", "1")
    expect(explorer.image).to_have_css("opacity", "0.15")
    page.connection.resume()
    expect(explorer.notice).to_be_empty()
    expect(explorer.image).to_have_css("opacity", "1")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_missing_frame_is_announced_keeps_its_room_and_comes_with_the_connection(
    page, explorer, size
):
    page.set_viewport_size(size)
    height = explorer.bounding_box()["height"]
    page.connection.frames = "failing"
    explorer.slider.press("End" if explorer.is_low else "Home")
    expect(explorer.notice).to_contain_text("did not load")
    assert explorer.bounding_box()["height"] == pytest.approx(height, abs=2)
    page.connection.resume()
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(explorer.notice).to_be_empty()
    assert explorer.image.evaluate(IS_SHOWN)


def test_an_explorer_fills_the_screen_and_gives_the_page_back_as_it_was(page, explorer):
    before = explorer.bounding_box()
    explorer.get_by_role("button", name="Full screen").press("Enter")
    page.wait_for_function("document.fullscreenElement")
    assert explorer.bounding_box() == {"x": 0, "y": 0, **DESKTOP}
    expect(explorer.image).to_be_in_viewport(ratio=0.99)
    expect(explorer.slider).to_be_in_viewport(ratio=0.99)
    assert explorer.image.bounding_box()["width"] > before["width"]
    page.keyboard.press("Escape")
    page.wait_for_function("!document.fullscreenElement")
    assert explorer.bounding_box() == pytest.approx(before, abs=1)


def test_a_tap_enlarges_an_explorer_on_a_phone_that_has_no_full_screen(page, explorer):
    page.set_viewport_size(PHONE)
    page.evaluate("delete Element.prototype.requestFullscreen")
    explorer.image.click()
    scale = explorer.image.bounding_box()["width"] / int(explorer.image.get_attribute("width"))
    assert scale * 10 * 110 / 72 >= 12  # Type of 10 pt, in a frame sized for 110 pixels an inch.
    expect(explorer.slider).to_be_in_viewport(ratio=0.99)
    explorer.get_by_role("button", name="Leave full screen").click()
    assert explorer.image.bounding_box()["width"] < PHONE["width"]


@pytest.mark.parametrize("fold", [".solution > .admonition-title", "article summary"])
def test_a_fold_shows_the_focus_of_the_keyboard(page, fold):
    title = page.locator(fold).first

    def purple_pixels():
        pixels = np.asarray(Image.open(io.BytesIO(title.screenshot())), dtype=int)
        return np.count_nonzero(pixels[..., 0] > pixels[..., 1] + 100)

    assert purple_pixels() == 0
    page.keyboard.press("Tab")
    title.evaluate("title => (title.querySelector('button') ?? title).focus()")
    assert purple_pixels() > 2 * title.bounding_box()["width"]  # A ring goes all the way round.


@pytest.mark.parametrize("side", ["primary", "secondary"])
def test_a_drawer_of_a_phone_closes_after_a_choice(page, side):
    page.set_viewport_size(PHONE)
    page.locator(f".{side}-toggle:visible").first.click()
    drawer = page.locator(f"#pst-{side}-sidebar-modal")
    link = drawer.locator("a[href^='#']").last
    anchor = link.get_attribute("href")
    link.click()
    expect(drawer).to_be_hidden()
    expect(
        page.locator("article h1" if anchor == "#" else f"{anchor} > :is(h2, h3)")
    ).to_be_in_viewport()
