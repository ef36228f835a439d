"""The tables that the VM reads and writes.

An item of a sentence is a *node*: a token, or a phrase represented by its head token. A node has a *bit set*, with a
predicate bit for each predicate that one of its live readings satisfies, one for its phrase type, and one for each of
its labels. A test is a chain of branches on those bits. The *test result cache* holds, for each bit set, the tests that
it passes and its *lookaheads*: the sets of tests of which it may pass one.

Predicate bits and tests are numbered from the last rule back, so the later a rule, the fewer words of a bit set are
*live*: read by it or after it. The other words are neither computed nor compared.

Nodes share their readings, bit sets and test results. Rows are allocated in order of first use, which keeps the busy
ones together: a CPU cache miss costs as much as a match.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[Any]
Index = Any  # a Python, NumPy or Numba integer


def _define_row(field_names: str, field_type: type = np.int32) -> np.dtype[np.void]:
    return np.dtype([(name, field_type) for name in field_names.split()], align=True)


NONE = -1
PASS, FAIL = -1, -2  # the ends of a chain of branches

# The predicate bits with fixed indices. Every reading satisfies the first.
ANY_BIT, CHOSEN_BIT, WORD_BIT, EDGE_BIT = range(4)

EDGE_NODE, FIRST_NODE = range(2)

BRANCH = _define_row("predicate_bit label no yes")  # with a `label`, the bit is read from the label's target
# `entry` omits the conditions on labels' targets; `labelled_entry` is the whole test, or PASS if it has none of those.
TEST = _define_row("entry labelled_entry terms terms_end")
TERM = _define_row("entry predicate_bit")  # where `entry` passes, the readings with that bit are witnesses

# A pattern runs as: left context backwards, BEGIN, body, END, right context, ACCEPT. Without a context,
# it has no BEGIN or END. A rule's `code` is a further BEGIN, whose successors are the pattern's first instructions.
CONSUME, FORK, BEGIN, END, ACCEPT = range(5)
LEFT, BODY, RIGHT = range(3)
HEAD_LABEL = -2
# An instruction continues at one of its *successors*, which are listed from `successors` on in order of preference.
# Each has a lookahead for the item that it would consume, in the bits `mask << shift` of the lookahead word `word`.
# Successors are taken from beyond forks, so a FORK is executed only where they would be too many.
# `fork` numbers the choices of a rule, `accept` is the bit of ACCEPT in `mask`, and `next_phase` is the successors'.
# The lookahead of a CONSUME is its whole test, unless `is_tested`. It prunes in matches of `prune_length` or more
# items, and `changes_item` if the item stays in the list and may change. If it `is_local`, a match of it alone depends
# only on the item's node template, and links the item to itself by the label `mark`, unless that is NONE. A rule's
# `code` is local if one of its successors is.
INSTRUCTION = _define_row(
    "op phase test view label is_tested is_local mark changes_item prune_length "
    "successors word shift mask accept next_phase fork"
)
MAX_SUCCESSORS = 8

BUILD, DETACH, ADJUST = range(3)
RULE = _define_row("rule_type code live_words has_context predicate_bit repeats prunes actions actions_end")
# Each *group* of 64 rules has a CPU cache line of lookahead words: three for the items around a match's start, two for
# items required anywhere, and the rest for its instructions.
PREVIOUS, FIRST, SECOND, REQUIRED = range(4)
RULE_WORDS = 8
KEEP, DROP, LINK, REMOVE = range(4)
ACTION = _define_row("op target test label source")

BASE_FIELD, WORD_FIELD = -1, -2  # other fields are columns of `Vocabulary.values`
# With `continues`, a field reads the joined word after the one that the previous field read.
FIELD = _define_row("label column is_optional continues")
TEMPLATE = _define_row("fields fields_end")
GUARD = _define_row("test value")  # `value` is a template, a label or a skip reason
# `test` is NONE for a line that labels the verb itself, `feature` for an ordinary line, and `anchor` without `at`.
LINE = _define_row("test verb outcomes outcomes_end note feature anchor")
SUBJECT_FEATURE, ASPECT_FEATURE = range(2)

# A tree statement runs on each node that passes `condition`, and acts on the nodes that its steps reach from there.
LINK_FIRST, LINK_EVERY, LINK_NONE, KEEP_READINGS, ADD_DEPENDENTS = range(5)
TREE_STATEMENT = _define_row("op label condition steps steps_end")
CHILD, SIBLING, PARENT, SELF = range(-4, 0)  # the first two give a list of nodes; other axes are labels
TREE_STEP = _define_row("axis side test is_optional repeats")  # `side` is -1 for left, 1 for right, or 0
MAX_JOINED_WORDS = 8
# Each 64 tree statements have four lookahead words: two for the node itself, one for its children, one for any node.
AT_CONDITION, AT_SELF, AT_CHILD, AT_ANY_NODE = range(4)
STATEMENT_WORDS = 4

# All are tests, except the lookahead words `role_word`, `line_word` and `statement_word`, the
# labels `governor` and `next_joined`, and the number of `live_words` for cues.
ENTRY_POINTS = _define_row(
    "split verb negated chosen gold_argument gold_adjunct tree_verb coordination member role_word line_word "
    "statement_word governor next_joined live_words"
)

# The lookaheads in `role_word`: an item may split clauses, be a verb, make its clause be skipped, or be a dependent.
SPLIT_ROLE, VERB_ROLE, SKIP_ROLE, DEPENDENT_ROLE = 1, 2, 4, 8

MAX_SHARES = 8
# Limits that keep time and output linear in the corpus, where conjoined verbs share dependents.
MAX_CLAUSE_LABELS = 100
MAX_TREE_ITEMS = 20_000  # summed over the clauses of one tree
MAX_TREE_LABELS_PER_TOKEN = 4  # a tree may always have MAX_CLAUSE_LABELS
SEVERAL_VERBS, AMBIGUOUS, NO_TREE, OVERSIZED_CLAUSE, OVERSIZED_TREE, FIRST_SKIP = range(6)


class Program(NamedTuple):
    """A compiled grammar."""

    branches: Table
    tests: Table
    lookaheads: Table  # [test, word]: the lookaheads that passing the test sets
    live_tests: Table  # [number of live words, word]: a bit for each test that may still be read
    bit_tests: Table  # [predicate bit, word]: the tests whose `entry` reads the bit
    terms: Table
    instructions: Table
    successors: Table
    rules: Table
    actions: Table
    fields: Table
    templates: Table
    lemmas: Table
    skips: Table
    lines: Table
    outcomes: Table  # templates, or NONE
    tree_statements: Table
    dependent_statements: Table  # those with ADD_DEPENDENTS, which run for each verb after all others
    tree_steps: Table
    throughs: Table
    entry_points: Table  # one row
    tuples: Table  # [row, word]: sets of agreement tuples; the first is empty
    label_bits: Table
    reading_mask: Table  # the predicate bits that come from readings
    label_mask: Table


class Vocabulary(NamedTuple):
    """A shard prepared for one program. A *reading class* holds the readings that the program cannot distinguish."""

    words: Table
    heads: Table
    sentence_starts: Table
    reading_starts: Table
    reading_classes: Table
    reading_bases: Table
    blank_base: Table  # one element: the base of a word that has no lemma, or NONE
    class_bits: Table  # [reading class, word]
    values: Table  # [reading class, column]
    class_tuples: Table  # [reading class, view]: the row of `Program.tuples` that the class allows


# `lemma` is the offset, among the word's readings, of one with the same base.
READING = _define_row("reading_class lemma")
WORD = _define_row("base node_template test_results")  # `base` is that of the first reading
NODE_TEMPLATE = _define_row("bit_set readings readings_end")
NODE = _define_row("node_template test_results token first last base owner group mark")
# `transitions` has a CPU cache line of slots for each node template, and then slots that all of them share.
TRANSITION_SLOTS = 4
HASH_ENTRIES_PER_SHARED_SLOT = 16
ALL_TUPLES = 0  # the first row of `tuple_sets`
# The last two have a bit for each of the current 64 statements that the node itself, and its children, may satisfy.
TREE_NODE = _define_row("parent first_child next_sibling generation added_to own_statements child_statements", np.int64)
# For a bit set or a node template, `test_results` is its row of `test_result_cache` and `lookaheads`.
HASH_ENTRY = np.dtype([("key", np.int64), ("row", np.int32), ("test_results", np.int32)], align=True)
# A segment is matched by the rules from `rule` on, and `next` is its sentence's following one. It was last `shortened`
# in that generation. The two masks have a bit for each of the current 64 rules if it may have a required item.
SEGMENT = _define_row("start stop rule next left_edge shortened required also_required", np.int64)
LIST_ENTRY = _define_row("node previous next segment")  # a removed item has the EDGE_NODE
BACKTRACK_POINT = _define_row("options successors position depth allowed")
FAILURE = _define_row("rank instruction node")  # `rank` is twice the number of items consumed, plus the cause
CONSUMED_ITEM = _define_row("instruction node position")
SELECTED_LINE = _define_row("node line")

CUE = _define_row("token negated shares lemma subject_line subject_base aspect_line")
ARGUMENT = _define_row("cue token first last base group gold label note choice choices stride")

# The log that `explain` and `find` read. A match has the `instruction` NONE and its head as `token`; a failure has the
# instruction that failed on `token`, and in `last` the number of items consumed before it.
EVENT = _define_row("rule first last token instruction cause")
FAILED_TEST, FAILED_AGREEMENT = range(2)
CLAUSE_EVENT = -1  # as `rule`: `token` is the verb, and `cause` a skip reason or NONE
WATCH_MATCHES, WATCH_FAILURES = 1, 2

# Indices into `State.counts`. The first eight have a capacity; OVERFLOW holds the index that exceeded it, plus 1.
NODES, ITEMS, HASH_ENTRIES, READINGS, CUES, ARGUMENTS, TEXTS, EVENTS = range(8)
BIT_SETS, TEST_RESULTS, NODE_TEMPLATES, TUPLE_SETS = range(8, 12)  # their tables have the capacity of HASH_ENTRIES
SEGMENTS, POSITIONS, CHANGES, GENERATION, NEXT_SENTENCE = range(12, 17)
# The block's first token and its minimum length, and the first lookahead word of the current group of rules.
FIRST_TOKEN, BLOCK_TOKENS, RULE_WORD, LIVE_WORDS, OVERFLOW = range(17, 22)


class State(NamedTuple):
    """Caches, scratch space and output."""

    counts: Table
    capacity: Table
    hash_table: Table
    transitions: Table
    bit_sets: Table  # [row, word]
    test_result_cache: Table  # [row, word]: a bit for each test
    lookaheads: Table  # [row, word]
    tuple_sets: Table  # [row, word]: sets of agreement tuples
    readings: Table  # the node templates'
    words: Table
    node_templates: Table
    nodes: Table
    labels: Table  # [node, label]: valid where the node has the label's bit
    items: Table  # nodes in sentence order, a range for each segment
    segments: Table  # the block's sentences, and each clause detached from them
    tree_nodes: Table  # for each of the sentence's tokens, by its node
    reached: Table  # [2, index]: the nodes that a path has reached; steps alternate between the rows
    active_segments: Table  # those of the current round
    item_list: Table
    start_candidates: Table  # [position]: the rules of one group that may start there
    chunk_candidates: Table  # for each 64 positions, at least their `start_candidates`
    starts: Table  # the positions where the current rule may start
    changes: Table  # the positions whose items the current rule has changed
    backtrack_stack: Table
    failure: Table  # one row: the furthest failure of a search
    generations: Table  # [phase]: the current generation of `visited`
    visited: Table  # [position, fork, 1 + word]: a generation, and the agreement tuples already tried from there
    path: Table  # the items that a search has consumed; after it, those of the match
    saved_path: Table  # the best match's, while the search backtracks into it
    selected_lines: Table
    watch: Table  # the log level of each rule and, last, of clauses
    rule_hits: Table
    line_hits: Table
    skipped: Table
    cues: Table
    arguments: Table
    texts: Table  # [text, 1 + field]: a template and its fields' values
    events: Table
