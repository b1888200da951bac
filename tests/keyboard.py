"""Ctrl-C, as a worker thread of a test can press it."""

import signal
import sys
import threading
import time
import traceback
from concurrent import futures

PATIENCE = 60  # Seconds.


def press_ctrl_c():
    """Interrupt the main thread, once it waits for its workers.

    In the moment in which it starts one, Python's own locks may raise a RuntimeError instead.
    """
    deadline = time.monotonic() + PATIENCE
    while not _main_thread_waits():
        assert time.monotonic() < deadline, "the main thread never waited"
        time.sleep(0.001)
    signal.raise_signal(signal.SIGINT)


def _main_thread_waits():
    top = sys._current_frames()[threading.main_thread().ident]
    return any(frame.f_code is futures.wait.__code__ for frame, _ in traceback.walk_stack(top))
