"""Turns the book's single page of HTML into a PDF with page numbers and bookmarks."""

import io
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import IndirectObject

from .document import Entry, assemble

# Paper cannot scroll, so whatever is too wide is set smaller.
TYPESET = """async () => {
    await MathJax.startup.promise;
    await document.fonts.ready;
    const wide = "div.math, .output.text_html, .pst-scrollable-table-container";
    const boxes = [...document.querySelectorAll(wide)];
    const ratios = boxes.map((box) => box.clientWidth / box.scrollWidth);
    boxes.forEach((box, i) => { if (ratios[i] < 1) box.style.zoom = 0.98 * ratios[i]; });
}"""
NUMBER = """(pages) => {
    for (const link of document.querySelectorAll("nav a")) {
        link.dataset.page = pages[link.hash.slice(1)];
    }
}"""


def find_chromium() -> str:
    """Return the path of the browser, or raise FileNotFoundError saying how to get one."""
    # The shell is Chromium without its windows, and loads a page in two thirds of the time.
    preferred = os.environ.get("CHROMIUM", "chromium-headless-shell")
    for name in preferred, "chromium", "chromium-browser", "google-chrome":
        path = shutil.which(name)
        if path:
            return path
    raise FileNotFoundError(
        "Chromium is missing: install it (on Debian, `sudo apt install chromium`), "
        "or set CHROMIUM to the path of Chromium or Chrome"
    )


def print_book(site: Path, output: Path) -> int:
    """Write the PDF, and return its number of pages."""
    chromium = find_chromium()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        file, contents = assemble(site, Path(folder))
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        page.goto(file.as_uri(), timeout=0)
        page.evaluate(TYPESET)

        def printed() -> PdfReader:
            data = page.pdf(prefer_css_page_size=True, print_background=True)
            return PdfReader(io.BytesIO(data))

        # The first printing finds each heading's page, for the contents of the second.
        page.evaluate(NUMBER, page_numbers(printed()))
        book = printed()
        title = page.title()

    writer = PdfWriter()
    writer.append(book)
    add_bookmarks(writer, contents, page_numbers(book))
    writer.add_metadata({"/Title": title})
    writer.page_mode = "/UseOutlines"
    output.parent.mkdir(parents=True, exist_ok=True)
    writer.write(output)
    return len(book.pages)


def page_numbers(book: PdfReader) -> dict[str, int]:
    """Return the page, counted from 1, of each anchor that a link leads to."""
    return {
        name.lstrip("/"): (book.get_destination_page_number(place) or 0) + 1
        for name, place in book.named_destinations.items()
    }


def add_bookmarks(
    writer: PdfWriter,
    entries: list[Entry],
    pages: dict[str, int],
    parent: IndirectObject | None = None,
) -> None:
    """Add a bookmark for each entry and, nested in it, for each of its children."""
    for entry in entries:
        mark = writer.add_outline_item(
            title=entry.title,
            page_number=pages[entry.anchor] - 1,
            parent=parent,
            is_open=parent is None,
        )
        add_bookmarks(writer, entry.children, pages, mark)
