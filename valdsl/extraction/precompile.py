"""Compiles the VM while a corpus is imported, so that the first large job does not wait for the JIT afterwards."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from valdsl.dsl.grammar import Grammar
from valdsl.util.workers import Workers, run_in_background

_MIN_IMPORT_BYTES = 2_000_000  # a smaller corpus may be matched by the interpreter

Progress = Callable[[int, int], None]


@contextmanager
def precompile_matcher(grammar: Grammar, workers: Workers, progress: Progress) -> Iterator[Progress]:
    """Yield a wrapper of the import's `progress(done_bytes, total_bytes)` that starts the compilation, if needed."""
    is_checked = workers.jobs == 1 or bool(workers.scheduler)  # no spare core, or no local matching

    def report_progress(done_bytes: int, total_bytes: int) -> None:
        nonlocal is_checked
        if not is_checked and total_bytes >= _MIN_IMPORT_BYTES:
            from valdsl.matcher.jit.loader import has_machine_code  # imports NumPy and LLVM

            is_checked = True
            if not has_machine_code():
                stack.enter_context(run_in_background(_compile_matcher, grammar))
        progress(done_bytes, total_bytes)

    with ExitStack() as stack:
        yield report_progress


def _compile_matcher(grammar: Grammar) -> None:
    """Match one token natively, which leaves the machine code in the compile cache."""
    from valdsl.corpus.blocks import Reading, Token
    from valdsl.corpus.shard import build_shard
    from valdsl.matcher.compiler.program import CompiledGrammar
    from valdsl.matcher.engine import run_matcher

    run_matcher(CompiledGrammar(grammar), build_shard([[Token("a", (Reading("", "", True),))]]), native=True)
