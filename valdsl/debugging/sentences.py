"""Load sentences from the corpus store by their location."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.blocks import Reading, Token
from valdsl.corpus.shard import Shard
from valdsl.corpus.store.loader import Corpus
from valdsl.util.errors import UsageError, format_suggestion

_NUMERIC_LABEL = re.compile(r"\d+(:\d+)?")


def load_sentence(corpus: Corpus, location: str) -> list[Token]:
    """Load the sentence at `location`: DOCUMENT:SENTENCE with an optional :TOKEN, or a `sent_id` alone.

    SENTENCE is a number or a `sent_id`. A substring of the document name suffices. Both may contain colons.
    """
    error = UsageError(f"`{location}` is not a location: write DOCUMENT:SENTENCE")
    splits = [(location[: colon.start()], location[colon.end() :]) for colon in re.finditer(":", location)]
    if splits:
        name = splits[0][0]
        error = UsageError(f"the corpus has no document `{name}`{format_suggestion(name, corpus.documents[:5000])}")
    for name, remainder in [*splits, ("", f"#{location}")]:
        if not (documents := _match_documents(corpus.documents, name)):
            continue
        for label in dict.fromkeys([remainder, re.sub(r":\d+$", "", remainder)]):
            matches = list(islice(_iterate_sentences(corpus, documents, label), 2))
            if len(matches) == 1:
                return matches[0][1]
            if matches:
                raise UsageError(f"`{location}` matches several sentences, such as {matches[0][0]} and {matches[1][0]}")
        if name:
            error = UsageError(
                f"{corpus.documents[documents[0]] if len(documents) == 1 else name} has no sentence {label}"
            )
    raise error


def format_sentence(shard: Shard, sentence: int) -> str:
    """Return the part of a location that names `sentence`, as the SQL macro `format_sentence` does."""
    number = str(shard.sentence_numbers[sentence])
    sentence_id: str = shard.sentence_ids[sentence].as_py() if len(shard.sentence_ids) else ""
    if sentence_id in ("", number):
        return number
    return f"#{sentence_id}" if _NUMERIC_LABEL.fullmatch(sentence_id) else sentence_id


def _iterate_sentences(corpus: Corpus, documents: list[int], label: str) -> Iterator[tuple[str, list[Token]]]:
    """Yield the location and the tokens of each sentence in `documents` whose number or id is `label`."""
    for shard_ref in corpus.shards:
        if not any(document in shard_ref.documents for document in documents):
            continue
        shard = shard_ref.load()
        if re.fullmatch(r"\d{1,9}", label):
            is_match = shard.sentence_numbers == int(label)
        elif len(shard.sentence_ids) and label.strip("#") and not _NUMERIC_LABEL.fullmatch(label):
            ids = pa.array([label, label.removeprefix("#")])
            is_match = pc.is_in(shard.sentence_ids, ids).to_numpy(zero_copy_only=False)
        else:
            continue
        for sentence in np.flatnonzero(is_match & np.isin(shard.sentence_documents, documents)):
            location = f"{corpus.documents[shard.sentence_documents[sentence]]}:{shard.sentence_numbers[sentence]}"
            yield (
                location,
                [load_token(shard, index) for index in range(*shard.sentence_starts[sentence : sentence + 2])],
            )


def _match_documents(documents: list[str], name: str) -> list[int]:
    """Return the document `name`, or the documents of the file `name`, or else those whose names contain it."""
    exact = [index for index, document in enumerate(documents) if f"{document}#".startswith(f"{name}#")]
    return exact or [index for index, document in enumerate(documents) if name in document]


def load_token(shard: Shard, index: int) -> Token:
    word = shard.words[index]
    readings = tuple(
        Reading(
            shard.bases[shard.reading_bases[n]].as_py(),
            shard.tags[shard.reading_tags[n]].as_py(),
            bool(shard.reading_chosen[n]),
        )
        for n in range(*shard.reading_starts[word : word + 2])
    )
    relation, misc = shard.relations[shard.word_relations[word]].as_py(), shard.miscs[shard.word_miscs[word]].as_py()
    form = shard.forms[shard.word_forms[word]].as_py()
    return Token(form, readings, bool(shard.no_space_before[index]), int(shard.heads[index]), relation, misc)
