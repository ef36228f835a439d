"""Time the import of raw text with spaCy against `nlp.pipe` with as many processes.

usage: python benchmarks/raw_text.py MODEL DIRECTORY [JOBS]

DIRECTORY has `.txt` files with a paragraph on each line. Both sides are whole processes, and neither runs the
pipeline's entity recognizer.
"""

import os
import resource
import sys
import tempfile

from timing import measure_process

PEER = """
import pathlib, sys, spacy
model, directory, jobs = sys.argv[1:]
paths = sorted(pathlib.Path(directory).rglob("*.txt"))
texts = (line for path in paths for line in path.read_text("utf-8").splitlines() if line.strip())
sum(map(len, spacy.load(model, exclude=["ner"]).pipe(texts, n_process=int(jobs))))
"""
IMPORT = """
import sys
from valdsl.corpus.store.loader import open_corpus
from valdsl.util.workers import Workers
model, directory, jobs = sys.argv[1:]
with Workers(int(jobs)) as workers:
    open_corpus([directory], workers, analyzer=f"spacy:{model}")
"""


def get_child_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(model: str, directory: str, jobs: str = str(os.cpu_count())) -> None:
    print("| | seconds | CPU seconds | MB |\n|---|--:|--:|--:|")
    times = []
    with tempfile.TemporaryDirectory() as os.environ["VALDSL_CACHE"]:
        for name, script in (("`nlp.pipe`", PEER), ("valdsl", IMPORT)):
            cpu_start = get_child_cpu_seconds()
            seconds, peak = measure_process("-c", script, model, directory, jobs)
            print(
                f"| {name} | {seconds:.1f} | {get_child_cpu_seconds() - cpu_start:.1f} | {peak / 1e6:.0f} |", flush=True
            )
            times.append(seconds)
    print(f"\nThroughput relative to `nlp.pipe`, with {jobs} processes: {times[0] / times[1]:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else sys.exit(__doc__)
