"""A reader's visit to `make lab`: plain JupyterLab, with only the wheel and its notebook extra."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from tests.book.lab import readers_python, serving

ROOT = Path(__file__).parents[2]
CHAPTER = "02-infinity-laplacian.ipynb"
PATIENCE = 180_000  # In milliseconds. The first solve compiles.
ALONE = {**os.environ, "PYTHONPATH": str(ROOT / "tests" / "startup")}  # Not the checkout.


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return readers_python(tmp_path_factory.mktemp("environment"))


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    shutil.copytree(ROOT / "book", folder / "book")
    return folder


@pytest.fixture(scope="module")
def server(python, clone):
    with serving([python, "book/_ext/workbook.py"], clone, ALONE) as address_and_token:
        yield address_and_token


class Reader:
    def __init__(self, page, server):
        self.page = page
        self.address, self.token = server
        self.document = page.locator(".jp-Document:not(.lm-mod-hidden)")

    def open(self, name):
        self.page.goto(f"{self.address}lab/tree/{name}?token={self.token}&reset")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        expect(self.page.get_by_text("(ipykernel) | Idle")).to_be_visible(timeout=PATIENCE)

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def go_to(self, text):
        """Select the first cell that has this text, scroll to it, and return it."""
        script = """async text => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const has = cell => cell.model.sharedModel.source.includes(text);
            notebook.activeCellIndex = notebook.widgets.findIndex(has);
            await notebook.scrollToItem(notebook.activeCellIndex, "start");
            return notebook.activeCell.model.sharedModel.source.includes(text);
        }"""
        assert self.page.evaluate(script, text), text
        return self.document.locator(".jp-Cell.jp-mod-active")

    def rerun(self, old, new):
        self.go_to(old)
        script = """([old, text]) => {
            const cell = jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel;
            cell.source = cell.source.replace(old, text);
        }"""
        self.page.evaluate(script, [old, new])
        self.command("notebook:run-cell")

    def follow(self, link, label):
        """Click the first link whose address begins so, and return the element with a label."""
        cell = self.go_to(f"]({link}")
        parts = re.findall("#?[^#]+", link)  # JupyterLab puts a query between the file and the #.
        cell.locator("a" + "".join(f"[href*='{part}']" for part in parts)).first.click()
        target = (
            f"[data-jupyter-id='{label}']"  # A bare anchor has no height, so take what follows.
        )
        return self.document.locator(f"{target}:not(:empty), {target}:empty + *")


@pytest.fixture
def reader(browser, server):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    expect.set_options(timeout=30_000)
    yield Reader(page, server)
    page.close()


def test_the_environment_has_nothing_of_the_site(python, tmp_path):
    code = "import lipbook, importlib.util as u; print(lipbook.__file__, u.find_spec('sphinx'))"
    output = subprocess.check_output([python, "-c", code], cwd=tmp_path, env=ALONE, text=True)
    file, sphinx = output.split()
    assert Path(file).is_relative_to(python.parents[1])
    assert sphinx == "None"


def test_it_opens_on_the_front_page(reader):
    reader.page.goto(f"{reader.address}?token={reader.token}")
    expect(reader.document.locator("h1")).to_contain_text("Lipschitz Learning on Graphs")


def test_before_it_runs_a_chapter_reads_well_and_its_links_lead_to_their_places(reader):
    reader.open(CHAPTER)
    expect(reader.go_to("<span title=").locator("span[title]").first).to_contain_text("0.")
    expect(reader.go_to('id="thm-3-4"').locator("mjx-container").first).to_be_visible()

    solution = reader.go_to("```python").locator("details.solution").first
    expect(solution.locator("pre").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre").first).to_be_visible()

    expect(reader.follow("#ex-2-2", "ex-2-2")).to_be_in_viewport()
    expect(reader.follow("#eq-3-1", "eq-3-1")).to_be_in_viewport()
    expect(reader.follow("bibliography.md#ref-5", "ref-5")).to_be_in_viewport()

    reader.open("03-cones.ipynb")
    text = (ROOT / "book/03-cones.ipynb").read_text(encoding="utf-8")
    label = re.search(rf"\]\({CHAPTER}#([\w-]+)\)", text)[1]
    expect(reader.follow(f"{CHAPTER}#", label)).to_be_in_viewport()


def test_run_all_move_a_slider_change_its_input_save_and_open_again(reader, clone):
    reader.open(CHAPTER)
    reader.command("notebook:run-all-cells")
    expect(reader.go_to("lb.check(")).to_contain_text("No result yet", timeout=PATIENCE)

    explorer = reader.go_to("lb.explore(")
    pictures = explorer.locator("img:visible")
    expect(pictures).to_have_count(1)
    first = pictures.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("ArrowLeft")
    expect(pictures).not_to_have_attribute("src", first)
    expect(explorer).not_to_contain_text("Out of date")

    second = pictures.get_attribute("src")
    reader.rerun("4096", "1500")
    reader.go_to("lb.explore(").locator(".noUi-handle").first.press("ArrowLeft")
    expect(explorer.get_by_role("alert")).to_contain_text("points")
    expect(pictures).not_to_have_attribute("src", second)
    last = pictures.get_attribute("src")

    reader.wait_for_kernel()
    reader.command("docmanager:save")
    reader.command("notebook:shutdown-kernel")
    reader.open(CHAPTER)
    expect(reader.go_to("lb.explore(")).to_contain_text("Run the cells down to this one")
    expect(pictures).to_have_attribute("src", last)

    saved = nbformat.read(clone / "my-book" / CHAPTER, as_version=4)
    outputs = [output for cell in saved.cells for output in cell.get("outputs", [])]
    assert not any(o.output_type == "error" or o.get("name") == "stderr" for o in outputs)
    assert (clone / "book" / CHAPTER).read_bytes() == (ROOT / "book" / CHAPTER).read_bytes()
