"""Small corpora for the tests of the API and the commands."""

import gzip
import re

from valdsl.util.resources import RULES_DIRECTORY

VALID_SENTENCE = "widzi/widzieć/fin:sg:ter:imperf łyżkę/łyżka/subst:sg:acc:f"


def write_conllu(path, *sentences):
    """Write `sentences`, each a string of `form/lemma/tag` words, to `path`."""
    rows = (
        "".join(
            "{}\t{}\t{}\t_\t{}\t_\t_\t_\t_\t_\n".format(number, *word.split("/"))
            for number, word in enumerate(words.split(), 1)
        )
        for words in sentences
    )
    path.write_text("\n".join(rows) + "\n", "utf-8")
    return path


def write_xces_corpus(directory):
    """Write the Polish sample to `directory` as eight XCES files."""
    text = gzip.decompress((RULES_DIRECTORY / "samples/polish.xml.gz").read_bytes()).decode()
    sentences = re.findall(r"<chunk type.*?</chunk>\n", text, re.DOTALL)
    directory.mkdir()
    for index in range(8):
        (directory / f"{index}.xml").write_text(f"<cesAna>\n{''.join(sentences[index::8])}</cesAna>", "utf-8")
    return directory
