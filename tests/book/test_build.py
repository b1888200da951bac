"""The build, on tiny books with the real configuration and a copy of lipbook."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

ROOT = Path(__file__).parents[2]
THEOREM = '<blockquote class="theorem" id="thm-1">\n\n**Theorem 1**\n\nTrue.\n\n</blockquote>'
QUOTES_X = 'It is <span title="{x}">old digits</span>, by [this](a.ipynb#thm-1).'
SOLUTION = (
    '<details class="solution">\n<summary>Solution</summary>\n\n```python\n{}\n```\n\n</details>'
)
EXPLORER = """
import lipbook as lb
from matplotlib.figure import Figure

lb.plots.use_style()

def draw(stop):
    with open("../../log", "a") as log:
        print("frame", file=log)
    grey = 0
    if stop > 0:
        from lipbook.for_frames import grey
    assert stop != {bad}
    return Figure(figsize=(0.2, 0.2), facecolor=(grey, grey, grey))

lb.explore(draw, stop=range(3), alt="A shade of grey.")
"""
READS_DATA = "from pathlib import Path\nx = Path('data/number.txt').read_text()"
INTERRUPTS = """
import os, signal
if x == "third":
    os.kill(os.getppid(), signal.SIGINT)
"""


class Book:
    def __init__(self, root):
        self.root = root
        for folder in "lipbook", "book/_ext", "book/_static":
            shutil.copytree(ROOT / folder, root / folder)
        for file in "_config.yml", "pyproject.toml", "README.md":
            shutil.copy(ROOT / file, root)
        self.pages = []
        self.write("lipbook/for_frames.py", "grey = 0")
        self.write("book/data/number.txt", "first")

    def write(self, name, text):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def append(self, name, text):
        self.write(name, (self.root / name).read_text(encoding="utf-8") + text)

    def chapter(self, name, code, prose="Text.", check="True"):
        cells = [
            new_markdown_cell(f"# {name}"),
            new_code_cell(f"with open('../../log', 'a') as log: print({name!r}, file=log)"),
            new_code_cell(code),
            new_code_cell(check, metadata={"tags": ["check"]}),
            new_markdown_cell(prose),
        ]
        nbformat.write(new_notebook(cells=cells), self.root / "book" / f"{name}.ipynb")
        if name not in self.pages:
            self.pages.append(name)

    def build(self, *, succeeds=True):
        """Return the chapters that ran, and how many frames were drawn."""
        first, *rest = [f"book/{page}" for page in self.pages]
        contents = {"format": "jb-book", "root": first, "chapters": [{"file": f} for f in rest]}
        self.write("_toc.yml", yaml.safe_dump(contents))
        # The chapters' own log lies outside the book, or it would count as a file that they read.
        log = self.root.parent / "log"
        log.write_text("")

        program = Path(sys.executable).with_name("jupyter-book")
        search_path = os.pathsep.join([str(self.root), str(ROOT / "tests" / "startup")])
        result = subprocess.run(
            [program, "build", self.root, "--warningiserror", "--keep-going"],
            env={**os.environ, "PYTHONPATH": search_path, "LIPBOOK_DRAFT": "0"},
            capture_output=True,
            encoding="utf-8",
        )
        self.output = result.stdout + result.stderr
        assert (result.returncode == 0) == succeeds, self.output
        lines = log.read_text().split()
        return set(lines) - {"frame"}, lines.count("frame")

    def html(self, page):
        return (self.root / f"_build/html/book/{page}.html").read_text(encoding="utf-8")

    def last_frame(self):
        (file,) = (self.root / "_build/html/_frames").glob("*/2.webp")
        return Image.open(file).convert("L").getpixel((5, 5))


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path / "project")


def test_what_a_change_touches_is_done_again_and_nothing_else(book):
    book.chapter("a", EXPLORER.format(bad=None), THEOREM)
    book.chapter("b", READS_DATA, QUOTES_X)
    book.chapter("c", READS_DATA + INTERRUPTS)
    assert book.build() == ({"a", "b", "c"}, 3)
    assert "It is first," in book.html("b")
    assert 'href="a.html#thm-1"' in book.html("b")
    assert 'href="http' not in book.html("b")
    assert "Pages: 1 read, 2 left." in book.output
    assert "Frames: 2 drawn, 0 waiting." in book.output
    assert book.last_frame() < 5

    book.append("lipbook/cli/__init__.py", "# No chapter loads this.\n")
    assert book.build() == (set(), 0)

    # Only a worker loads the first file, and the explorer's chapter does not read the second.
    book.write("lipbook/for_frames.py", "grey = 1.0")
    book.write("book/data/number.txt", "second")
    assert book.build() == ({"b", "c"}, 2)
    assert book.last_frame() > 250
    assert "It is second," in book.html("b")

    # A chapter that runs again draws an explorer's first frame, and finds the others.
    book.append("book/_ext/book_markup.py", "# This could change any page.\n")
    assert book.build() == ({"a", "b", "c"}, 1)

    # This build reads the third number, but is interrupted. Then the edit is taken back.
    book.write("book/data/number.txt", "third")
    book.build(succeeds=False)
    book.write("book/data/number.txt", "second")
    book.append("lipbook/book.mplstyle", "patch.linewidth: 9\n")
    assert book.build() == ({"a", "b", "c"}, 3)
    assert "It is second," in book.html("b")
    for folder in "frames", "html/_frames":
        assert len(list((book.root / "_build" / folder).rglob("*.webp"))) == 3


def test_each_fault_fails_every_build(book):
    book.chapter("a", EXPLORER.format(bad=2), THEOREM)
    book.chapter("b", "x = 1", SOLUTION.format("x = 2"), check="x == 1")
    book.chapter("c", "pass", "See [this](a.ipynb#thm-2).")
    for _ in range(2):
        book.build(succeeds=False)
        assert "the drawing failed at {'stop': 2}" in book.output
        assert "The solution fails its own check." in book.output
        assert "thm-2" in book.output
        # So each would have failed the build alone. A failed cell gives two.
        assert "4 warnings" in book.output


def test_with_an_address_pages_have_launch_buttons_and_downloads_lead_to_the_site(book):
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    config["repository"] = {"url": "https://github.com/OWNER/NAME.git", "branch": "main"}
    book.write("_config.yml", yaml.safe_dump(config))
    book.write("book/a.md", "# a")
    book.pages.append("a")
    book.chapter("b", "print(6 * 7)", "See [a](a.md).\n\n" + SOLUTION.format("print(7 * 8)"))
    book.build()
    assert set(re.findall(r'href="(http[^"]*)"', book.html("b"))) == {
        "https://github.com/OWNER/NAME",
        "https://mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab/tree/book/b.ipynb",
        "https://colab.research.google.com/github/OWNER/NAME/blob/main/book/b.ipynb",
    }
    assert re.search(r"<pre>(<span></span>)?56", book.html("b"))

    script = (book.root / "_build/html/_sources/book/b.ipynb.js").read_text()
    _, text = json.loads("[" + script.removeprefix("saveSource(").removesuffix(");\n") + "]")
    download = nbformat.reads(text, as_version=4)
    _, install, code, _, prose = download.cells
    (wheel,) = (book.root / "_build/html").glob("*.whl")
    assert f"https://owner.github.io/NAME/{wheel.name}" in install.source
    assert code.outputs[0].text == "42\n"
    assert "[a](https://owner.github.io/NAME/book/a.html)" in prose.source
    assert "56" not in prose.source
