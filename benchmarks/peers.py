"""What a linguist would otherwise use. Each function gives tokens a second, in one process.

Start-up is not counted, except for a peer that is a command.
"""

import gc
import gzip
import sys
import time
from collections.abc import Callable
from pathlib import Path

from formats import Sentences, get_chosen_reading
from lxml import etree
from timing import measure_process

CASES = {"nom", "gen", "dat", "acc", "inst", "loc"}


def _measure_rate(process_tokens: Callable[[], int]) -> float:
    gc.collect()
    gc.freeze()  # or the peer would pay, now and then, for searching the benchmark's own objects
    start = time.perf_counter()
    tokens = process_tokens()
    seconds = time.perf_counter() - start
    gc.unfreeze()
    return tokens / seconds


def time_spacy_matcher(sentences: Sentences) -> float:
    """NPs, PPs and verbs by the tagger's class and case alone, over sentences already in memory."""
    from spacy.matcher import Matcher
    from spacy.tokens import Doc
    from spacy.util import filter_spans
    from spacy.vocab import Vocab

    def shorten_tag(tag: str) -> str:
        return " ".join(part for n, part in enumerate(tag.split(":")) if n == 0 or part in CASES)

    vocabulary = Vocab()
    texts = [
        Doc(vocabulary, [t.orth for t in s], tags=[shorten_tag(get_chosen_reading(t).tag) for t in s])
        for s in sentences
    ]
    matcher = Matcher(vocabulary)
    matcher.add("V", [[{"TAG": pos}] for pos in ("fin", "praet")])
    for case in CASES:
        modifiers, noun, pronoun, preposition = ({"TAG": f"{pos} {case}"} for pos in ("adj", "subst", "ppron3", "prep"))
        nominal = [modifiers | {"OP": "*"}, noun, modifiers | {"OP": "*"}]
        matcher.add(f"NP {case}", [nominal, [pronoun]])
        matcher.add(f"PP {case}", [[preposition, *nominal]])

    def process_tokens() -> int:
        phrases = {text: filter_spans(matcher(text, as_spans=True)) for text in texts}
        return sum(map(len, phrases))

    return _measure_rate(process_tokens)


def time_lxml_loop(directory: Path, token: str) -> float:
    """Keeps each token's texts and attribute values."""

    def count_tokens(path: Path) -> int:
        events = etree.iterparse(path, tag="{*}" + token)
        return len([[(leaf.text, leaf.get("value")) for leaf in element.iter(*leaves)] for _, element in events])

    leaves = ("orth", "base", "ctag") if token == "tok" else ("{*}string", "{*}symbol")
    return _measure_rate(lambda: sum(map(count_tokens, directory.iterdir())))


def time_morfeusz_loop(directory: Path, tokens: int) -> float:
    from morfeusz2 import Morfeusz

    analyzer = Morfeusz(generate=False)

    def process_tokens() -> int:
        for path in directory.iterdir():
            for paragraph in path.read_text("utf-8").splitlines():
                analyzer.analyse(paragraph)
        return tokens

    return _measure_rate(process_tokens)


def time_udapy_command(treebank: Path, tokens: int) -> float:
    """A whole process, start-up included. It beats `time_udapi_load` by turning off Python's garbage collector."""
    seconds, _ = measure_process(Path(sys.executable).with_name("udapy"), "-q", "read.Conllu", f"files={treebank}")
    return tokens / seconds


def time_udapi_load(treebank: Path) -> float:
    from udapi.core.document import Document

    data = treebank.read_bytes()
    text, document = (gzip.decompress(data) if treebank.suffix == ".gz" else data).decode(), Document()

    def process_tokens() -> int:
        document.from_conllu_string(text)
        return sum(len(tree.descendants) for tree in document.trees)

    return _measure_rate(process_tokens)
