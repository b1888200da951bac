"""Hands a function of the package to Numba, together with every function that it calls.

The package's loops are compiled anyway. This compiles the Python round them too, from the same
source, so that a page needs no second driver. A page has one thread and trusts its own input, so
the source changes in three ways:

- A statement ``in_threads(f, items)`` becomes a loop, and so does one with its stoppable twin.
- A statement that calls one of `GUARDS` is dropped, and an error loses its message.
- The first of each pair in `STAND_INS` is replaced by the second.
"""

import ast
import builtins
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numba

from wasm.stand_ins import GUARDS, KEPT, STAND_INS

_LOOPS = {
    "in_threads": "for _item in {1}: {0}(_item)",
    "in_stoppable_threads": "for _item in {1}: {0}(_item, np.zeros(1, dtype=np.bool_))",
}
# Python never calls these functions, so they need no wrappers.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
MAIN_LOOPS: set[Any] = set()  # Those of the ported functions that the package marks `@compiled`.


class _ForOneThread(ast.NodeTransformer):
    """Makes the first two changes."""

    def visit_Expr(self, statement: ast.Expr) -> ast.stmt:
        call = statement.value
        if not isinstance(call, ast.Call):
            return statement
        name = ast.unparse(call.func)
        if name in GUARDS:
            return ast.Pass()
        if name in _LOOPS:
            loop = _LOOPS[name].format(*map(ast.unparse, call.args))
            return ast.parse(loop).body[0]
        return statement

    def visit_Raise(self, statement: ast.Raise) -> ast.stmt:
        return ast.parse("raise RuntimeError").body[0]

    def visit_arg(self, parameter: ast.arg) -> ast.arg:
        return ast.arg(parameter.arg)  # Numba cannot define an inner function with annotations.

    def visit_FunctionDef(self, definition: ast.FunctionDef) -> ast.AST:
        definition.decorator_list = []
        definition.returns = None
        return self.generic_visit(definition)


@functools.cache
def port(function: Callable[..., Any]) -> Any:
    """Return the function as Numba's. A function that calls itself cannot be ported."""
    lines, first_line = inspect.getsourcelines(function)
    tree = ast.increment_lineno(ast.parse("".join(lines)), first_line - 1)
    tree = ast.fix_missing_locations(_ForOneThread().visit(tree))

    known = vars(builtins) | function.__globals__
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    scope = {name: _counterpart(known[name]) for name in names & known.keys()}
    scope["__name__"] = function.__module__
    exec(compile(tree, inspect.getfile(function), "exec"), scope)
    return numba.njit(**OPTIONS)(scope[function.__name__])


def _counterpart(thing: Any) -> Any:
    """Return what a global name means in a ported function."""
    thing = next((new for old, new in STAND_INS if old is thing), thing)
    is_main_loop = hasattr(thing, "py_func") and thing.targetoptions.get("inline") != "always"
    thing = getattr(thing, "py_func", thing)  # The package's cached code is for this machine.
    is_ours = inspect.isfunction(thing) and thing.__module__.startswith(("lipbook.", "wasm."))
    if is_main_loop:
        MAIN_LOOPS.add(port(thing))
    return port(thing) if is_ours and thing not in KEPT else thing
