"""Write a corpus again in each format that valdsl reads."""

import gc
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from valdsl.corpus.blocks import Reading, Token
from valdsl.corpus.store.loader import Corpus
from valdsl.debugging.sentences import load_token

Sentences = list[list[Token]]


def iterate_documents(corpus: Corpus, token_limit: int) -> Iterator[Sentences]:
    """Whole documents, up to about that many tokens."""
    for shard_ref in corpus.shards:
        shard = shard_ref.load()
        types = [load_token(shard, index) for index in np.unique(shard.words, return_index=True)[1]]
        words = [
            types[word]._replace(no_space_before=no_space_before)
            for word, no_space_before in zip(shard.words.tolist(), shard.no_space_before.tolist(), strict=True)
        ]
        starts = shard.sentence_starts.tolist()
        for _, numbers in groupby(range(len(starts) - 1), shard.sentence_documents.item):
            sentences = [words[starts[n] : starts[n + 1]] for n in numbers]
            yield sentences
            if (token_limit := token_limit - sum(map(len, sentences))) <= 0:
                return


def get_chosen_reading(token: Token) -> Reading:
    return next((reading for reading in token.readings if reading.chosen), token.readings[0])


@cache
def _format_xces_token(orth: str, readings: tuple[Reading, ...]) -> str:
    marks = {True: ' disamb="1"', False: ""}
    lexes = (f"<lex{marks[r.chosen]}><base>{escape(r.base)}</base><ctag>{r.tag}</ctag></lex>\n" for r in readings)
    return f"<tok>\n<orth>{escape(orth)}</orth>\n{''.join(lexes)}</tok>\n"


def format_xces(sentences: Sentences) -> str:
    chunks = (
        "".join("<ns/>\n" * t.no_space_before + _format_xces_token(t.orth, t.readings) for t in sentence)
        for sentence in sentences
    )
    return (
        "<cesAna><chunkList>\n"
        + "".join(f'<chunk type="s">\n{chunk}</chunk>\n' for chunk in chunks)
        + "</chunkList></cesAna>"
    )


def _format_feature(name: str, content: str) -> str:
    return f'<f name="{name}">\n{content}\n</f>\n'


@cache
def _format_nkjp_token(orth: str, readings: tuple[Reading, ...], no_space_before: bool) -> str:
    """With a tab where the token's id goes."""
    lexemes, choice = [], ""
    for k, ((base, pos), group) in enumerate(
        groupby(enumerate(readings), lambda r: (r[1].base, r[1].tag.split(":")[0]))
    ):
        symbols = []
        for n, reading in group:
            symbols.append(f'<symbol value="{reading.tag.partition(":")[2]}" xml:id="\t.{n}-msd"/>')
            choice += f'<f fVal="#\t.{n}-msd" name="choice"/>' * reading.chosen
        parts = [("base", f"<string>{escape(base)}</string>"), ("ctag", f'<symbol value="{pos}"/>')]
        parts.append(("msd", "<vAlt>\n" + "\n".join(symbols) + "\n</vAlt>"))
        lexemes.append(f'<fs type="lex" xml:id="\t.{k}-lex">\n{"".join(_format_feature(*part) for part in parts)}</fs>')
    content = (
        _format_feature("orth", f"<string>{escape(orth)}</string>")
        + _format_feature("nps", '<binary value="true"/>') * no_space_before
    )
    content += _format_feature("interps", "\n".join(lexemes)) + _format_feature(
        "disamb", f'<fs type="tool_report">{choice}</fs>'
    )
    return f'<seg corresp="ann_segmentation.xml#\t-segm" xml:id="\t-seg">\n<fs type="morph">\n{content}</fs>\n</seg>\n'


def _wrap_tei(sentences: Iterator[str]) -> str:
    body = "".join(f"<s>\n{sentence}</s>\n" for sentence in sentences)
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>\n{body}</p></body></text></TEI>'


def format_nkjp_tei(sentences: Sentences) -> str:
    return _wrap_tei(
        "".join(
            _format_nkjp_token(t.orth, t.readings, t.no_space_before).replace("\t", f"morph_{s}.{n}")
            for n, t in enumerate(sentence)
        )
        for s, sentence in enumerate(sentences)
    )


def format_tei_words(sentences: Sentences) -> str:
    return _wrap_tei(
        "".join(
            f'<w lemma={quoteattr(get_chosen_reading(t).base)} msd="{get_chosen_reading(t).tag}">{escape(t.orth)}</w>\n'
            for t in sentence
        )
        for sentence in sentences
    )


def _create_line_writer(
    line: Callable[[int, Token], str], before: str = "", after: str = "\n"
) -> Callable[[Sentences], str]:
    return lambda sentences: "".join(before + "".join(map(line, range(len(s)), s)) + after for s in sentences)


def _format_edges(n: int, token: Token) -> str:
    return "".join(f"{n}\t{n + 1}\t{token.orth}\t{r.base}\t{r.tag}\t\t\t{r.chosen:.3f}\t\t\t\n" for r in token.readings)


def format_pml(sentences: Sentences) -> dict[str, str]:
    """Flat trees, in two layers."""
    words, trees = [], []
    for s, sentence in enumerate(sentences):
        for n, t in enumerate(sentence):
            base, tag, _ = get_chosen_reading(t)
            words.append(
                f'<m id="m{s}-{n}"><form>{escape(t.orth)}</form><lemma>{escape(base)}</lemma><tag>{tag}</tag></m>\n'
            )
        nodes = (f"<LM><m.rf>m#m{s}-{n}</m.rf><afun>ExD</afun><ord>{n + 1}</ord></LM>\n" for n in range(len(sentence)))
        trees.append(f"<LM><ord>0</ord><children>{''.join(nodes)}</children></LM>")
    return {"a": f"<adata><trees>{''.join(trees)}</trees></adata>", "m": f"<mdata><s>{''.join(words)}</s></mdata>"}


WRITERS: dict[str, Callable[[Sentences], str | dict[str, str]]] = {
    "xces": format_xces,
    "nkjp-tei": format_nkjp_tei,
    "tei-w": format_tei_words,
    "conllu": _create_line_writer(
        lambda n, t: f"{n + 1}\t{t.orth}\t{get_chosen_reading(t).base}\t_\t{get_chosen_reading(t).tag}\t_\t_\t_\t_\t_\n"
    ),
    "graph": _create_line_writer(_format_edges),
    "vertical": _create_line_writer(
        lambda _, t: f"{escape(t.orth)}\t{escape(get_chosen_reading(t).base)}\t{get_chosen_reading(t).tag}\n",
        "<s>\n",
        "</s>\n",
    ),
    "pml": format_pml,
    "text": _create_line_writer(lambda n, t: " " * (n > 0 and not t.no_space_before) + t.orth),
}


def write_corpus(corpus: Corpus, token_limit: int, format_name: str, output_directory: Path) -> Path:
    output_directory.mkdir(parents=True)
    gc.disable()  # millions of tuples, none of them garbage
    for number, sentences in enumerate(iterate_documents(corpus, token_limit)):
        written = WRITERS[format_name](sentences)
        layers = written if isinstance(written, dict) else {"txt" if format_name == "text" else format_name: written}
        for suffix, text in layers.items():
            (output_directory / f"{number:05}.{suffix}").write_text(text, "utf-8")
    gc.enable()
    return output_directory
