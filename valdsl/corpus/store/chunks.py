"""Writing a reader's blocks to the store's chunks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat

import numpy as np

from valdsl.corpus.blocks import (
    MAX_SENTENCE_TOKENS,
    Block,
    compute_sentence_indices,
    concatenate_blocks,
    merge_blocks,
)
from valdsl.corpus.shard import serialize_arrays
from valdsl.corpus.store.cache import Cache, create_random_name
from valdsl.corpus.store.records import Segment

_CHUNK_BYTES = 24 << 20  # of blocks buffered in memory


def align_to_sentences(blocks: Iterable[Block]) -> Iterator[tuple[Block, int]]:
    """Regroup `blocks` to end at sentence boundaries. Yield each with its number of split overlong sentences."""
    pending, split_count, open_length = None, 0, 0  # `open_length`: tokens so far in the unfinished sentence
    for block in filter(len, blocks):
        token_indices = compute_sentence_indices(block.starts_sentence)
        token_indices[: np.argmax(block.starts_sentence) if block.starts_sentence.any() else len(block)] += open_length
        open_length = int(token_indices[-1]) + 1
        starts_sentence = token_indices % MAX_SENTENCE_TOKENS == 0
        block = replace(
            block, starts_sentence=starts_sentence, no_space_before=block.no_space_before & ~starts_sentence
        )
        if pending:
            complete_length = len(pending) if starts_sentence[0] else int(np.flatnonzero(pending.starts_sentence)[-1])
            if complete_length:
                yield pending[:complete_length], split_count
                split_count = 0
            if complete_length < len(pending):
                block = concatenate_blocks([pending[complete_length:].drop_unused_records(), block])
        pending = block
        split_count += int(np.count_nonzero(token_indices == MAX_SENTENCE_TOKENS))
    if pending:
        yield pending, split_count


class ChunkWriter:
    """Buffers blocks, and writes a chunk whenever they reach `_CHUNK_BYTES`."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._start_chunk()

    def _start_chunk(self) -> None:
        self._name = create_random_name("chunk")
        self._blocks: list[Block] = []
        self._token_count = self._byte_count = 0

    def add_block(self, block: Block, split_offsets: set[int]) -> list[Segment]:
        """Return a segment for each range of `block` between `split_offsets`, ignoring any inside a sentence."""
        offsets = np.array(sorted(split_offsets), np.intp)
        starts = np.append(0, offsets[block.starts_sentence[offsets]])
        columns = (
            self._token_count + starts,
            np.diff(starts, append=len(block)),
            np.add.reduceat(block.starts_sentence, starts, dtype=np.intp),
        )
        segments = list(map(Segment, repeat(self._name), *(column.tolist() for column in columns)))
        self._blocks.append(block)
        self._token_count += len(block)
        self._byte_count += block.records.nbytes + 10 * len(block)
        if self._byte_count >= _CHUNK_BYTES:
            self.flush()
        return segments

    def flush(self) -> None:
        if self._blocks:
            self._cache.write(self._name, serialize_arrays(merge_blocks(self._blocks), compression="lz4"))
        self._start_chunk()
