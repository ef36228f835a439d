"""Test helpers that write small corpora and read shards back as tokens."""

from pathlib import Path

from valdsl.corpus.blocks import Reading, Token
from valdsl.corpus.store.loader import open_corpus
from valdsl.util.workers import Workers


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def open_test_corpus(*paths, jobs=1, **options):
    with Workers(jobs) as workers:
        return open_corpus([Path(path) for path in paths], workers, **options)


def read_shard_sentences(shard):
    forms, bases, tags, relations, miscs = (
        strings.to_pylist() for strings in (shard.forms, shard.bases, shard.tags, shard.relations, shard.miscs)
    )

    def read_token(index):
        word = shard.words[index]
        readings = tuple(
            Reading(
                bases[shard.reading_bases[reading]],
                tags[shard.reading_tags[reading]],
                bool(shard.reading_chosen[reading]),
            )
            for reading in range(*shard.reading_starts[word : word + 2])
        )
        relation, misc = relations[shard.word_relations[word]], miscs[shard.word_miscs[word]]
        form = forms[shard.word_forms[word]]
        return Token(form, readings, bool(shard.no_space_before[index]), int(shard.heads[index]), relation, misc)

    starts = shard.sentence_starts
    return [[read_token(index) for index in range(*starts[index : index + 2])] for index in range(len(starts) - 1)]


def read_sentences(corpus):
    return [sentence for shard_ref in corpus.shards for sentence in read_shard_sentences(shard_ref.load())]


def list_sentence_locations(corpus):
    shards = [shard_ref.load() for shard_ref in corpus.shards]
    return [
        (corpus.documents[document_index], index)
        for shard in shards
        for document_index, index in zip(shard.sentence_documents, shard.sentence_numbers, strict=True)
    ]


def format_sentences(token_lists):
    """Format each sentence as a string, with `|` before a token that has `no_space_before`."""
    return [
        "".join(("|" if item.no_space_before else " ") + item.orth for item in sentence)[1:] for sentence in token_lists
    ]


def format_xces(*lines):
    """Return an XCES document with one sentence for each of `lines`."""
    template = '<tok><orth>{0}</orth><lex disamb="1"><base>{0}</base><ctag>ign</ctag></lex></tok>\n'
    body = "".join(f'<chunk type="s">\n{"".join(map(template.format, line.split()))}</chunk>\n' for line in lines)
    return f'<?xml version="1.0"?>\n<cesAna><chunkList><chunk type="p">\n{body}</chunk></chunkList></cesAna>\n'


def convert_to_tabs(text):
    """Convert the space-separated fields of `text` to tab-separated ones. `~` stands for a space within a field."""
    return "".join("\t".join(line.split()).replace("~", " ") + "\n" for line in text.strip().splitlines())
