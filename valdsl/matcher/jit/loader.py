"""Loads and calls the compiled VM. Its machine code is cached on disk, since importing Numba takes 20% of a run."""

import ctypes
import hashlib
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding as llvm

from valdsl.matcher import vm
from valdsl.matcher.jit.codegen import ENTRY_SYMBOL, compile_machine_code, create_target_machine, get_host_processor
from valdsl.matcher.vm.tables import Program, State, Vocabulary
from valdsl.util.resources import get_compile_cache_directory, load_or_compile
from valdsl.util.workers import run_in_subprocess

_EntryFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)  # ctypes releases the GIL
_load_lock = Lock()
_loaded: list[Any] = []  # the tables' layouts, the entry function, and the engine that owns its code


def match_shard_natively(program: Program, vocab: Vocabulary, state: State) -> None:
    layouts = [
        {name: (table.dtype, table.ndim) for name, table in tables._asdict().items()}
        for tables in (program, vocab, state)
    ]
    with _load_lock:
        if not _loaded:
            _loaded.extend([layouts, *_load_machine_code(layouts)])
    assert layouts == _loaded[0] and all(table.flags.c_contiguous for table in (*program, *vocab, *state))
    descriptors = [
        np.array([value for table in tables for value in (table.ctypes.data, *table.shape)], np.int64)
        for tables in (program, vocab, state)
    ]
    _loaded[1](*(descriptor.ctypes.data for descriptor in descriptors))


def has_machine_code() -> bool:
    return bool(_loaded) or any(get_compile_cache_directory().glob(f"{_get_file_stem()}-*.o"))


@cache
def _get_file_stem() -> str:
    key = hashlib.sha256(f"{llvmlite.__version__} {llvm.get_default_triple()} {get_host_processor()}".encode())
    for directory in (Path(vm.__file__).parent, Path(__file__).parent):
        for source in sorted(directory.glob("*.py")):
            key.update(source.read_bytes())
    return f"vm-{key.hexdigest()[:16]}"


def _load_machine_code(layouts: list[dict[str, Any]]) -> tuple[Any, Any]:
    name = f"{_get_file_stem()}-{hashlib.sha256(str(layouts).encode()).hexdigest()[:16]}.o"
    code = load_or_compile(name, lambda: run_in_subprocess(compile_machine_code, layouts))
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), create_target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _EntryFunction(engine.get_function_address(ENTRY_SYMBOL)), engine
