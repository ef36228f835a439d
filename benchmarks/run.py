"""Time valdsl beside its peers, and print Markdown tables.

    python benchmarks/run.py CORPUS [--treebank FILE] [--gold FILE] [--only PART...] [--formats NAME...]

CORPUS is a directory of tagged Polish XCES. Needs the `bench` extra, and free space of about four times the corpus.
"""

import argparse
import os
import shutil
import tempfile
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from statistics import median

import formats
import peers
from grammars import generate_large_grammar
from timing import Peer, Table, measure_process

from valdsl.api.inputs import load_rule_file
from valdsl.corpus.store.loader import Corpus, open_corpus
from valdsl.dsl.loader import list_shipped_rules
from valdsl.util.resources import get_compile_cache_directory
from valdsl.util.workers import Workers

VALDSL = ("-m", "valdsl")
RUN = (*VALDSL, "run")
MILLION = 1_000_000
_edits = count()


def load_corpus(path: Path) -> Corpus:
    with Workers() as workers:
        return open_corpus([path], workers)


def remove_results(store: bool = True) -> None:
    Path("results.duckdb").unlink(missing_ok=True)
    if store:
        shutil.rmtree("cold", ignore_errors=True)


def edit_rules(rules: str, text: str = "") -> None:
    """A change to the grammar, so that the corpus is matched again."""
    base_rules = text or f'use "{rules}"'
    Path(f"my-{rules}.vrules").write_text(f'{base_rules}\nmatch edit: "edit{next(_edits)}"\n', "utf-8")


class Benchmarks:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.directory, self.treebank, self.gold = arguments.corpus, arguments.treebank, arguments.gold
        self.format_names = arguments.formats
        self.corpus = load_corpus(self.directory)
        self.sentences = [
            sentence for document in formats.iterate_documents(self.corpus, 300_000) for sentence in document
        ]
        os.environ["VALDSL_CACHE"] = str(Path("cold").absolute())  # from here on, for the timed processes

    def write_small_corpus(self, format_name: str) -> Path:
        directory = Path(f"small-{format_name}")
        return directory if directory.exists() else formats.write_corpus(self.corpus, MILLION, format_name, directory)

    @cached_property
    def small_tokens(self) -> int:
        return sum(
            len(sentence) for document in formats.iterate_documents(self.corpus, MILLION) for sentence in document
        )

    def measure_spacy(self) -> Peer:
        return "spaCy Matcher", median(peers.time_spacy_matcher(self.sentences) for _ in range(3))

    def measure_reading_peers(self, format_name: str) -> list[Peer]:
        if format_name == "text":
            return [
                ("Morfeusz loop", peers.time_morfeusz_loop(self.write_small_corpus(format_name), self.small_tokens))
            ]
        token = {"xces": "tok", "nkjp-tei": "seg"}.get(format_name)
        return [("lxml loop", peers.time_lxml_loop(self.write_small_corpus(format_name), token))] if token else []

    def time_sample(self) -> None:
        def remove_compiled_code() -> None:
            shutil.rmtree("cold", ignore_errors=True)
            for path in get_compile_cache_directory().iterdir():
                if path.suffix != ".pyc":  # Python's own, which an install leaves
                    path.unlink()

        table = Table("The bundled samples", load_corpus(load_rule_file("g2", None).sample).token_count)
        for rules in list_shipped_rules():
            table.time_row(f"`run {rules}`, first ever", *RUN, rules, before=remove_compiled_code, repeats=1)
            table.time_row(f"`run {rules}`, after an edit", *RUN, f"my-{rules}", before=partial(edit_rules, rules))
        self._time_commands(table, "my-polish", "my-g1", "my-g2")

    def time_readers(self) -> None:
        Path("columns.vrules").write_text('use "g2"\ncolumns orth, base, tag')
        measure_process(*RUN, "g2", "--corpus", self.write_small_corpus("xces"))  # so that the matcher is compiled
        reading_peers = {format_name: self.measure_reading_peers(format_name) for format_name in self.format_names}
        for tokens in (self.small_tokens, self.corpus.token_count):
            table = Table("First run of G2, import included", tokens)
            for format_name, peer_rates in reading_peers.items():
                if tokens == self.small_tokens:
                    directory = self.write_small_corpus(format_name)
                else:
                    directory = (
                        self.directory
                        if format_name == "xces"
                        else formats.write_corpus(self.corpus, tokens, format_name, Path("whole"))
                    )
                rules = "columns" if format_name == "vertical" else "g2"
                table.time_row(
                    format_name,
                    *RUN,
                    rules,
                    "--corpus",
                    directory,
                    peer_rates=peer_rates,
                    before=remove_results,
                    repeats=1,
                )
                shutil.rmtree("whole", ignore_errors=True)

    def time_rules(self) -> None:
        large = generate_large_grammar(self.sentences)
        for directory in (self.write_small_corpus("xces"), self.directory):
            remove_results(store=False)
            table = Table("With the corpus in the store", load_corpus(directory).token_count)
            corpus_option, spacy = ("--corpus", directory), self.measure_spacy()
            for rules, text in (("g1", ""), ("g2", ""), ("polish", ""), ("500-rules", large)):
                table.time_row(
                    f"`run {rules}`, after an edit",
                    *RUN,
                    f"my-{rules}",
                    *corpus_option,
                    peer_rates=[spacy],
                    before=partial(edit_rules, rules, text),
                )
            script = f"import valdsl; valdsl.run('my-g2', {str(directory)!r}).lexicon.fetchall()"
            table.time_row(
                "`valdsl.run` of G2 in Python", "-c", script, peer_rates=[spacy], before=partial(edit_rules, "g2")
            )
            table.time_row(
                "`run g2`, another cutoff", *RUN, "my-g2", *corpus_option, "--set", "pair_cutoff=3", peer_rates=[spacy]
            )
            table.time_row(
                "`run polish`, another cutoff",
                *RUN,
                "my-polish",
                *corpus_option,
                "--set",
                "pair_cutoff=3",
                peer_rates=[spacy],
            )
            if self.gold:
                table.time_row(
                    "`run g2`, a gold", *RUN, "my-g2", *corpus_option, "--gold", self.gold, peer_rates=[spacy]
                )
                calibrated = ("my-polish", *corpus_option, "--calibrate", self.gold, "--gold", self.gold)
                table.time_row(
                    "`run polish --calibrate`, after an edit",
                    *RUN,
                    *calibrated,
                    peer_rates=[spacy],
                    before=partial(edit_rules, "polish"),
                )
            self._time_commands(table, "my-polish", "my-g1", "my-g2")

    def _time_commands(self, table: Table, rules: str, *runs: str) -> None:
        commands = [
            ("check", rules),
            ("explain", rules, "Matka dała synowi książkę."),
            ("find", rules, "--rule", "PP"),
            ("sql", "select count(*) from lexicon"),
            ("show", "dać", "--run", rules),
            ("diff", *runs),
            *((name, "--run", rules) for name in ("hits", "export", "report")),
            ("cache",),
            ("init", "project"),
        ]
        commands += [("candidates", "--run", rules), ("tables",)] * bool(self.gold)
        for command in commands:
            table.time_row(f"`{command[0]}`", *VALDSL, *command)

    def time_trees(self) -> None:
        if not self.treebank:
            return
        table = Table("A treebank", load_corpus(self.treebank).token_count)
        load = "Udapi's `Document`", median(peers.time_udapi_load(self.treebank) for _ in range(3))
        command = "`udapy read.Conllu`", median(peers.time_udapy_command(self.treebank, table.tokens) for _ in range(3))
        for rules in ("czech-2000", "czech"):
            run = (*RUN, rules, "--corpus", self.treebank)
            table.time_row(f"`run {rules}`, import included", *run, peer_rates=[load, command], before=remove_results)
        table.time_row("`annotate czech`", *VALDSL, "annotate", "czech", self.treebank, peer_rates=[load])

    def time_scale(self) -> None:
        """Ten copies add tokens but no new words, so they test time and memory, not the growth of the vocabulary."""
        for copies in (1, 10):
            for number in range(copies):
                shutil.copytree(self.directory, f"copies-{copies}/{number}", copy_function=os.link)
            table = Table(f"The corpus {copies} times", copies * self.corpus.token_count)
            corpus_option = ("--corpus", f"copies-{copies}")
            table.time_row("first run of G2", *RUN, "g2", *corpus_option, before=remove_results, repeats=1)
            for rules in ("g2", "polish"):
                table.time_row(
                    f"`run {rules}`, after an edit",
                    *RUN,
                    f"my-{rules}",
                    *corpus_option,
                    before=partial(edit_rules, rules),
                    repeats=1,
                )
            shutil.copy(next(self.write_small_corpus("xces").iterdir()), f"copies-{copies}/added.xml")
            table.time_row("`run g2`, one file added", *RUN, "my-g2", *corpus_option, repeats=1)
        Path("huge.xml").write_text("<cesAna>")
        with Path("huge.xml").open("a", encoding="utf-8") as file:
            for sentences in formats.iterate_documents(self.corpus, self.corpus.token_count):
                file.write(formats.format_xces(sentences).replace("cesAna>", "chunk>"))
            file.write("</cesAna>")
        Table("The corpus as one file", self.corpus.token_count).time_row(
            "first run of G2", *RUN, "g2", "--corpus", "huge.xml", before=remove_results, repeats=1
        )


def main() -> None:
    parts = ["sample", "readers", "rules", "trees", "scale"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--treebank", type=lambda path: Path(path).absolute(), help="Prague-style trees in CoNLL-U")
    parser.add_argument("--gold", type=lambda path: Path(path).absolute(), help="a Polish dictionary")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, metavar="PART", help=", ".join(parts))
    parser.add_argument(
        "--formats", nargs="+", choices=formats.WRITERS, default=list(formats.WRITERS), help="for readers"
    )
    parser.add_argument("--repeats", type=int, default=Table.default_repeats, help="runs for each median")
    arguments = parser.parse_args()
    Table.default_repeats = arguments.repeats
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.chdir(temporary_directory)
        os.environ["VALDSL_CACHE"] = str(Path("source").absolute())
        benchmarks = Benchmarks(arguments)
        for part in arguments.only:
            getattr(benchmarks, f"time_{part}")()


if __name__ == "__main__":
    main()
