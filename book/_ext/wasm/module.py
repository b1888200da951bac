"""Makes the module: ``python -m wasm.module FILE``.

It exports ``respond()``, which returns 0 unless the package raised an error. It imports its memory
and these functions from the page, which thus knows nothing of how Numba lays out an array:

===================================== =========================================================
``allocate(bytes)``                   Returns an address. Nothing is freed during a call.
``size_field(field)``                 Returns how many doubles a field of the `Question` has,
``read_field(field, address)``        and writes them at the address.
``write_field(field, address, size)`` Takes a field of the `Answer`, as doubles.
``exp(x)``, ``pow(x, y)``             As in C.
===================================== =========================================================

No linker is needed. LLVM's object file is a valid module, once the entry has a name to export.
"""

import sys
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types

from lipbook._checks import Floats
from lipbook.live import engine
from wasm.collecting import collect_code
from wasm.porting import MAIN_LOOPS, OPTIONS, port

_IMPORTS = {"allocate", "size_field", "read_field", "write_field", "exp", "pow"}
_COLUMNS = {"points": 2, "labels": 3}  # Of the question's tables.

_size: Any = types.ExternalFunction("size_field", types.int32(types.int32))
_read: Any = types.ExternalFunction("read_field", types.void(types.int32, types.voidptr))
_write: Any = types.ExternalFunction(
    "write_field", types.void(types.int32, types.voidptr, types.int32)
)

# This replaces Numba's runtime. An array's handle is the address of its data, and is never freed.
_RUNTIME = """
declare ptr @allocate(double)
define ptr @NRT_MemInfo_alloc_aligned(i64 %bytes, i32 %alignment) {
  %amount = uitofp i64 %bytes to double
  %address = call ptr @allocate(double %amount)
  ret ptr %address
}
define ptr @NRT_MemInfo_data_fast(ptr %handle) { ret ptr %handle }
define void @NRT_incref(ptr %handle) { ret void }
define void @NRT_decref(ptr %handle) { ret void }
define ptr @NRT_Allocate(i64 %bytes) {
  %address = call ptr @NRT_MemInfo_alloc_aligned(i64 %bytes, i32 8)
  ret ptr %address
}
define void @NRT_Free(ptr %address) { ret void }
; Numba calls this to flatten a contiguous array. Any other reshaping fails.
define i32 @numba_attempt_nocopy_reshape(
    i64, ptr, ptr, i64 %axes, ptr, ptr %strides, i64 %size, i32) {
  store i64 %size, ptr %strides
  %flat = icmp eq i64 %axes, 1
  %done = zext i1 %flat to i32
  ret i32 %done
}
define {i64, i1} @multiply_sizes(i64 %first, i64 %second) {
  %product = mul i64 %first, %second
  %pair = insertvalue {i64, i1} zeroinitializer, i64 %product, 0
  ret {i64, i1} %pair
}
define double @sqrt(double %x) {
  %root = call double @llvm.sqrt.f64(double %x)
  ret double %root
}
"""
# Numba's functions take places for their result and their error, and return a status.
_EXPORT = """
declare i32 @"{entry}"(ptr, ptr)
define i32 @respond() "wasm-export-name"="respond" {{
  %result = alloca i64
  %error = alloca i64
  %status = call i32 @"{entry}"(ptr %result, ptr %error)
  ret i32 %status
}}
"""


def take(field: int, columns: int) -> Floats:
    """Return a field of the question, as a table."""
    values = np.empty((_size(field) // columns, columns))
    _read(field, values.ctypes.data)
    return values


def give(field: int, values: Any) -> None:
    """Hand over a field of the answer."""
    doubles = np.empty(len(values))
    for k in range(len(values)):
        doubles[k] = values[k]
    _write(field, doubles.ctypes.data, len(doubles))


def _entry() -> Any:
    """Return a function that takes each field of the question, and gives each of the answer."""
    arguments = []
    for field, (name, kind) in enumerate(engine.Question.__annotations__.items()):
        if name in _COLUMNS:
            arguments.append(f"take({field}, {_COLUMNS[name]})")
        elif kind is float:
            arguments.append(f"take({field}, 1)[0, 0]")
        else:
            arguments.append(f"take({field}, 1)[:, 0]")
    lines = ["def entry():", f"answer = respond(Question({', '.join(arguments)}))"]
    for field, kind in enumerate(engine.Answer.__annotations__.values()):
        values = f"(answer[{field}],)" if kind in (float, int) else f"answer[{field}]"
        lines.append(f"give({field}, {values})")
    lines.append("return 0")
    scope = {"take": port(take), "give": port(give), "respond": port(engine.respond)}
    scope["Question"] = engine.Question
    exec("\n    ".join(lines), scope)
    return numba.njit("int32()", **OPTIONS)(scope["entry"])


def compile_engine() -> bytes:
    """Return the module."""
    parts = collect_code()
    [entry] = _entry().overloads.values()
    module = llvm.parse_assembly(_RUNTIME + _EXPORT.format(entry=entry.fndesc.mangled_name))

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("wasm32-unknown-unknown").create_target_machine(
        opt=3,
        features="+bulk-memory,+nontrapping-fptoint,+simd128",
        reloc="static",
        codemodel="default",
    )
    for part in [module, *parts]:
        part.triple = machine.triple
        part.data_layout = str(machine.target_data)
    for part in parts:
        module.link_in(part)
    for value in [*module.functions, *module.global_variables]:
        if not value.is_declaration and value.name != "respond":
            value.linkage = "internal"  # So that it may be inlined, or dropped.
    # A browser makes better code, and sooner, from several functions than from one huge one.
    for loop in MAIN_LOOPS:
        for version in loop.overloads.values():
            module.get_function(version.fndesc.mangled_name).add_function_attribute("noinline")
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)

    needed = {function.name for function in module.functions if function.is_declaration}
    missing = {name for name in needed - _IMPORTS if not name.startswith("llvm.")}
    if missing:
        raise NotImplementedError(f"the engine calls {sorted(missing)}, which no page provides")
    return machine.emit_object(module)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(compile_engine())
