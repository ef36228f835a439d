"""The analyzer registry."""

import io

import pytest
from corpus.helpers import read_shard_sentences

from valdsl.corpus import analyzers
from valdsl.corpus.analyzers.base import Analyzer
from valdsl.corpus.blocks import Reading, Token, build_blocks, merge_blocks
from valdsl.corpus.readers import detect_reader
from valdsl.corpus.shard import expand_block
from valdsl.util.archives import Document
from valdsl.util.errors import UsageError


class ChainAnalyzer(Analyzer):
    """Each line is a sentence, and each word depends on the previous one."""

    sentence_pattern = None

    def __init__(self, model):
        self.model = model

    def get_version(self):
        return "1.0"

    def analyze_document(self, chunks, line_width):
        return build_blocks(
            [Token(word, (Reading(word, self.model, True),), head=index) for index, word in enumerate(line.split())]
            for line in "".join(chunks).splitlines()
        )


def test_registered_analyzer_reads_plain_text(monkeypatch):
    monkeypatch.setitem(analyzers.ANALYZERS, "chain", "corpus.test_analyzers:ChainAnalyzer")
    document = Document("", "story.txt", lambda: io.BytesIO(b"Dogs bark\n"))
    reader = detect_reader(document, (), "chain:small")
    [sentence] = read_shard_sentences(expand_block(merge_blocks(list(reader.read(document))), None, None))
    assert [(token.readings[0][:2], token.head) for token in sentence] == [
        (("Dogs", "small"), 0),
        (("bark", "small"), 1),
    ]
    assert reader.get_split_pattern(document) is None
    assert analyzers.get_analyzer_version("chain:small") == "chain:small 1.0"


@pytest.mark.parametrize(("spec", "message"), [("morfeus", "did you mean `morfeusz`"), ("morfeusz:x", "no model")])
def test_invalid_analyzer_spec_is_rejected(spec, message):
    with pytest.raises(UsageError, match=message):
        analyzers.create_analyzer(spec)
