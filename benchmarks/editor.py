"""Time the editor in Chromium, from a navigation to the painted page, and time `valdsl report`.

usage: python benchmarks/editor.py RESULTS.duckdb
"""

import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import quote

import psutil
from playwright.sync_api import Page, sync_playwright
from timing import measure_process

import valdsl

_LEMMAS_QUERY = "select verb from entries where run = ? order by count desc, verb"
_IDLE_CPU_PERCENT = 10
_NAVIGATE_SCRIPT = """fragment => new Promise(resolve => {
    const start = performance.now();
    const resolveAfterPaint = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    const observer = new MutationObserver(() => { observer.disconnect(); resolveAfterPaint(); });
    observer.observe(document.querySelector("main"), { childList: true });
    location.hash = fragment;
})"""


def wait_until_idle(process: psutil.Process) -> None:
    while process.cpu_percent(0.2) > _IDLE_CPU_PERCENT:
        pass


def measure_pages(name: str, page: Page, server: psutil.Process, fragments: list[str]) -> None:
    times = []
    for fragment in fragments:
        wait_until_idle(server)  # as it is while the user reads the previous page
        times.append(page.evaluate(_NAVIGATE_SCRIPT, fragment))
        if page.inner_text("h1") == "Error":
            sys.exit(f"{fragment}: {page.inner_text('main')}")
    percentile = quantiles(times, n=10, method="inclusive")[-1]
    print(f"| {name} | {len(times)} | {median(times):.0f} | {percentile:.0f} | {max(times):.0f} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path)
    db = parser.parse_args().db
    with valdsl.open_results(db) as results:
        lemmas = [quote(lemma, safe="") for (lemma,) in results.sql(_LEMMAS_QUERY, results.run).fetchall()]
    lemmas = list(dict.fromkeys([*lemmas[:10], *lemmas[10:1000:99]]))  # the commonest, and a sample of the next ones
    start = time.perf_counter()
    command = [sys.executable, "-m", "valdsl", "serve", "--db", str(db), "--no-browser"]
    server = psutil.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        url = server.stdout.readline()
        print(f"The URL is printed after {time.perf_counter() - start:.1f} s.\n")
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(url)
            page.wait_for_selector("h1")
            print("| page | loads | median ms | 90th percentile | slowest |\n|---|--:|--:|--:|--:|")
            measure_pages("an entry", page, server, [f"verb/{lemma}" for lemma in lemmas])
            measure_pages("50 sentences of a schema", page, server, [f"uses/{lemma}?schema=1" for lemma in lemmas])
            measure_pages("the review queue", page, server, [f"queue?offset={15 * index}" for index in range(3)])
        print(f"\nThe server uses {server.memory_info().rss / 1e6:.0f} MB.")
    finally:
        server.terminate()
        server.wait()
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "report.html")
        seconds, peak = measure_process("-m", "valdsl", "report", "--db", db, "-o", output)
        print(
            f"`report` takes {seconds:.1f} s and {peak / 1e6:.0f} MB, and writes {output.stat().st_size / 1e6:.0f} MB."
        )


if __name__ == "__main__":
    main()
