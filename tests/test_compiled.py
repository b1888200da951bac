"""Compilation and threads."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

import lipbook as lb
from lipbook._threads import Team, in_threads, row_blocks


def run(code, folder, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True)


def test_an_edit_in_another_file_reaches_a_cached_loop(tmp_path):
    package = Path(lb.__file__).parent
    shutil.copytree(package, tmp_path / "lipbook", ignore=shutil.ignore_patterns("*.nb?"))
    (tmp_path / "lipbook/balls/outer.py").write_text(
        "from lipbook._compiled import compiled\n"
        "from lipbook.graphs.inner import one\n"
        "@compiled\n"
        "def two(): return 2 * one()"
    )
    code = "from lipbook.balls.outer import two; print(two())"
    for value in 1, 50:
        (tmp_path / "lipbook/graphs/inner.py").write_text(
            f"from lipbook._compiled import inlined\n@inlined\ndef one(): return {value}"
        )
        assert int(run(code, tmp_path)) == 2 * value


EVERY_LOOP = """
import json, sys, threading, warnings
import numpy as np
import lipbook as lb
import lipbook.domains.shadows

warnings.simplefilter("error")
called = set()
for module in sys, threading:
    module.setprofile(lambda frame, *_: called.add(frame.f_code.co_name))
rng = np.random.default_rng(0)
points = rng.random((80, 2))
results = []
for h, kernel in (0.22, "singular"), (0.22, "constant"), (2, "gaussian"):
    W = lb.geometric_graph(points, h, kernel)
    u = lb.solve(W, [0, 1, 2], [0, 1, 0.3]).u
    results += [u, lb.graph_distance(W, 0), lb.balls.GraphBalls(W).max(u, 0.4)]
    results.append(lb.steepest_path(W, u, [0, 1, 2]))
rails = np.kron(np.eye(2), np.eye(20, k=1))
ladder = rails + np.diag(1 / np.arange(1, 21) ** 2, k=20)
results.append(lb.solve(ladder + ladder.T, [0, 20], [0, 1]).u)
results.append(lb.graphs.neighbours.nearest(rng.random((600, 12)), rng.random((3, 12)), 2)[0])
results.append(lb.solve_p_laplace(ladder + ladder.T, [0, 20], [0, 1], 3))
results.append(lb.solve_p_laplace((ladder + ladder.T) ** 2, [0, 20], [0, 1], 3))
results.append(lb.domains.shadows.in_shadow(points[:9], points, [points[:5]]))
numbers = np.concatenate([result.ravel() for result in results])
print(json.dumps([numbers.tolist(), list(called)]))
"""


def test_every_compiled_function_runs_as_plain_python(tmp_path):
    plain, called = json.loads(run(EVERY_LOOP, tmp_path, NUMBA_DISABLE_JIT="1"))
    fast, _ = json.loads(run(EVERY_LOOP.replace("module.setprofile", "id"), tmp_path))
    assert plain == pytest.approx(fast, abs=1e-13)
    sources = [file.read_text("utf-8") for file in Path(lb.__file__).parent.rglob("*.py")]
    marked = re.findall(
        r"^@(?:compiled|inlined|pasted)\ndef (\w+)", "\n".join(sources), re.MULTILINE
    )
    assert len(marked) > 40
    assert set(marked) - set(called) == set()


NEW_LOOPS = """
from lipbook._compiled import compiled
print("answer", compiled(lambda: 40)() + compiled(lambda: 2)())
"""


def test_a_script_is_not_told_about_compiling():
    done = subprocess.run([sys.executable, "-c", NEW_LOOPS], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("answer 42\n", "")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_person_at_the_prompt_is_told_once():
    screen, terminal = os.openpty()
    command = [sys.executable, "-i"]
    subprocess.run(command, input=NEW_LOOPS, stdout=terminal, stderr=subprocess.PIPE, text=True)
    notice, answer = os.read(screen, 1000).decode().splitlines()
    os.close(screen)
    os.close(terminal)
    assert "is compiling" in notice
    assert answer == "answer 42"


def test_a_notebook_is_told_only_if_a_person_runs_it():
    manager, client = start_new_kernel()
    forget = "import lipbook; lipbook._compiled._explain_the_wait.cache_clear()\n"
    in_a_thread = f"lipbook._threads.interruptibly(lambda: exec({NEW_LOOPS!r}), 10**9)"
    try:
        for has_keyboard in False, True:
            messages = []
            client.execute_interactive(
                forget + in_a_thread, allow_stdin=has_keyboard, output_hook=messages.append
            )
            text = "".join(message["content"].get("text", "") for message in messages)
            assert "answer 42" in text
            assert ("is compiling" in text) == has_keyboard
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_team_makes_each_call_once_and_passes_errors_on():
    done = []
    with Team(3) as team:
        team.share([partial(done.append, k) for k in range(100)])
        assert sorted(done) == list(range(100))
        both = threading.Barrier(2, timeout=60)  # This passes only if two threads take part.
        with pytest.raises(ZeroDivisionError):
            team.share([lambda: 1 / both.wait()] * 2)


def test_threads_keep_order_and_pass_errors_on():
    stop = np.zeros(1, dtype=bool)
    assert in_threads(lambda k: k * k, range(50), stop) == [k * k for k in range(50)]
    assert not stop[0]
    with pytest.raises(ZeroDivisionError):
        in_threads(lambda k: 1 / k, range(50), stop)
    assert stop[0]


def test_blocks_cover_every_row_once():
    indptr = np.cumsum([0, 0, 10**6, 0, 5, 10**7, 0, 0, 3, 0])
    assert [x for first, last in row_blocks(indptr) for x in range(first, last)] == list(range(9))
