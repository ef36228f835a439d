"""The Arrow tables that extraction passes to the results file: a batch for each shard, and then the examples.

A token location is (document, sentence, token): the document's id, the sentence's
number in its document from 1, and the token's number in its sentence from 1.
"""

from dataclasses import dataclass, field

import pyarrow as pa

_TOKEN_LOCATION = [("document", pa.int32()), ("sentence", pa.int32()), ("token", pa.int32())]
_PAIR = [("verb", pa.int32()), ("negated", pa.bool_()), ("frame", pa.int32())]
PAIR_SCHEMA = pa.schema(_PAIR)

# A cue with alternative frames has several rows at one location, whose weights sum to 1.
CUE_SCHEMA = pa.schema(
    [
        *_TOKEN_LOCATION,
        *_PAIR,
        ("weight", pa.float64()),
        ("subject", pa.int32()),  # this and the next two are word ids, or null
        ("subject_head", pa.int32()),
        ("aspect", pa.int32()),
    ]
)

# The dependents of the verb at (document, sentence, token).
ARGUMENT_SCHEMA = pa.schema(
    [
        *_TOKEN_LOCATION,
        ("dependent", pa.int32()),  # the number of the dependent's content word in the sentence
        ("label", pa.int32()),
        ("head", pa.int32()),  # the word id of that word's lemma
        ("note", pa.int32()),  # the word id of what the cue line's `note` gives, or null
        ("counted", pa.bool_()),  # false for a further conjunct, which adds nothing to the frame
        ("gold", pa.bool_()),  # argument or adjunct by the treebank's own marks; null where it has none
        ("verb", pa.int32()),
        ("negated", pa.bool_()),
        ("weight", pa.float32()),  # 1, divided by the number of the cue line's alternatives
        ("form", pa.int32()),  # the word id of the content word's form
        ("first_token", pa.int32()),  # the numbers of the phrase's first and last tokens
        ("last_token", pa.int32()),
    ]
)

# `spans` are character offsets into `text`, from 0 and end-exclusive. The verb's span has a null label.
SPAN_TYPE = pa.struct([("label", pa.int32()), ("start", pa.int32()), ("stop", pa.int32())])
EXAMPLE_SCHEMA = pa.schema([*_TOKEN_LOCATION, *_PAIR, ("text", pa.string()), ("spans", pa.list_(SPAN_TYPE))])

# A batch's cues, summed. `sure_count` leaves out shared cues.
COUNT_SCHEMA = pa.schema(
    [*_PAIR, ("subject", pa.int32()), ("aspect", pa.int32()), ("count", pa.float64()), ("sure_count", pa.int32())]
)

# The sentences that a shard has of each of its documents. `shard_key` is a hash of all that determines its rows.
RANGE_SCHEMA = pa.schema(
    [("shard_key", pa.int64()), ("document", pa.int32()), ("first_sentence", pa.int32()), ("last_sentence", pa.int32())]
)


@dataclass(frozen=True)
class ObservationBatch:
    """A shard's rows. It has only `ranges` if the base set has the others."""

    cues: pa.Table = field(default_factory=CUE_SCHEMA.empty_table)
    arguments: pa.Table = field(default_factory=ARGUMENT_SCHEMA.empty_table)  # empty under `record frames`
    counts: pa.Table = field(default_factory=COUNT_SCHEMA.empty_table)
    ranges: pa.Table = field(default_factory=RANGE_SCHEMA.empty_table)
    has_idle_core: bool = False  # only the last shard is still being matched


@dataclass
class MatchSummary:
    """The names for the batches' ids, and the matcher's counts. Complete after the last batch."""

    texts: dict[str, pa.ChunkedArray] = field(default_factory=dict)  # of each vocabulary by id; null for an unused id
    hits: list[int] = field(default_factory=list)  # of each rule, and then of each cue line
    skipped: dict[str, int] = field(default_factory=dict)  # the count of each skip reason
    warnings: list[str] = field(default_factory=list)  # such as unknown tags, with their locations
