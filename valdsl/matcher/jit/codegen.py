"""Compiles the VM to machine code. It runs in a subprocess, because it changes Numba's global settings."""

import inspect
import os
import re
import sys
from typing import Any

from llvmlite import binding as llvm

from valdsl.matcher import vm
from valdsl.matcher.vm import intrinsics
from valdsl.matcher.vm.main_loop import match_shard

ENTRY_SYMBOL = "match_shard"
_NOT_INLINED = re.compile("compute_|assign_node_template")  # these seldom run unless a cache misses
_RUNTIME_PREFIXES = ("numba_", "NRT_")

# The VM allocates nothing and raises nothing, so its code needs no part of Numba to run.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def create_target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_default_triple()
    relocation = "static" if target.name.startswith("x86") else "default"  # as Numba has it
    return target.create_target_machine(
        *get_host_processor(), opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def get_host_processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def compile_machine_code(layouts: list[dict[str, Any]]) -> bytes:
    """Return an object file for `layouts`: each argument's table names, element types and dimensions."""
    llvm_ir, entry = _generate_llvm_ir(layouts)
    machine, module = create_target_machine(), llvm.parse_assembly(llvm_ir)
    for function in module.functions:
        if function.name == entry:
            function.name = ENTRY_SYMBOL
        elif not function.is_declaration:
            function.linkage = "internal"
            function.add_function_attribute("noinline" if _NOT_INLINED.search(function.name) else "alwaysinline")
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.loop_unrolling = False  # the loops are over a few elements
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    if symbols := [function.name for function in module.functions if function.name.startswith(_RUNTIME_PREFIXES)]:
        raise RuntimeError(f"the VM can raise or allocate, so it needs {symbols}, which the loader does not link")
    code: bytes = machine.emit_object(module)
    return code


def _generate_llvm_ir(layouts: list[dict[str, Any]]) -> tuple[str, str]:
    # Numba would optimise each function again inside each of its callers.
    os.environ.update(NUMBA_OPT="0", NUMBA_DISABLE_JIT="0")
    import numba

    from valdsl.matcher.jit.numba_types import TablesType, register_function

    for name, module in list(sys.modules.items()):
        for _, function in inspect.getmembers(module, inspect.isfunction) if name.startswith(vm.__name__) else ():
            if function.__module__ == name != intrinsics.__name__ and function is not match_shard:
                register_function(function, _OPTIONS | {"no_cfunc_wrapper": True, "no_cpython_wrapper": True})
    compiled = numba.cfunc(numba.void(*map(TablesType, layouts)), **_OPTIONS)(match_shard)
    return compiled.inspect_llvm(), compiled.native_name
