"""How the package compiles its loops.

Each main loop is marked ``@compiled``, and the functions that it is made of ``@inlined`` or
``@pasted``. All of them work on arrays that the caller provides, and allocate nothing. With the
environment variable ``NUMBA_DISABLE_JIT=1`` they run as plain Python, which a debugger can follow.

Long loops index with unsigned integers, which Numba need not test for a negative sign.
"""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from lipbook._garbage import collector_paused

ONE = np.uint64(1)  # Adding a plain 1 to an unsigned integer would make it a signed one.

_PACKAGE = Path(__file__).parent
_WAIT = "lipbook is compiling its loops for this computer. That takes some seconds, but only once."


class _Compiler(Compiler):
    """Numba's compiler, which runs only for a function that is not yet on disk."""

    def compile_extra(self, func: Callable[..., Any]) -> Any:
        _explain_the_wait()
        with collector_paused():  # This saves a tenth of the time.
            return super().compile_extra(func)


@cache
def _explain_the_wait() -> None:
    """Print one line, if a person sits at a prompt or a notebook. Programs are left in peace."""
    shell: Any = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):  # A program that runs a notebook offers it no keyboard.
        is_watched = shell.kernel.get_parent().get("content", {}).get("allow_stdin", False)
    else:
        is_watched = hasattr(sys, "ps1") and sys.stdout.isatty()
    if is_watched:
        print(_WAIT, flush=True)


_OPTIONS: dict[str, Any] = {
    "pipeline_class": _Compiler,
    "nogil": True,  # Other threads may run meanwhile.
    "error_model": "numpy",  # 1/0 is ∞, which saves a test in each division.
    "_nrt": False,  # Forbid allocation, which saves counting the references to each array.
    "no_cfunc_wrapper": True,  # No C code calls it, so do not compile a way in for that.
}


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Return ``function``, compiled on first use and kept on disk where that is possible."""
    # Numba files its result under this name, and by itself notices no edit in another file.
    function.__qualname__ += f"_{_checksum():x}"
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Numba found no folder that it may write to.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Return ``function`` as it is, but let compiled code use it, at no cost for the call."""
    return register_jitable(forceinline=True, no_cfunc_wrapper=True)(function)


def pasted[Function: Callable[..., Any]](function: Function) -> Function:
    """Return ``function`` for compiled code to use, like `inlined`, and just as fast.

    Numba pastes its body into each caller, and does not compile it alone. That shortens the first
    wait if the function is tiny or has one caller, and lengthens it if such functions nest deeply.
    """
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def record_type(**fields: type) -> np.dtype:
    """Return the type of an array's entries that have these fields, read as ``array[k].field``.

    Fields that are used together then lie together, and come from memory in one fetch.
    """
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


@cache
def _checksum() -> int:
    """Return a number that changes with every edit in a folder that holds compiled code."""
    sources = {file: file.read_bytes() for file in sorted(_PACKAGE.rglob("[!.]*.py"))}
    folders = {file.parent for file, text in sources.items() if b"\n@compiled" in text}
    return zlib.crc32(b"".join(text for file, text in sources.items() if file.parent in folders))
