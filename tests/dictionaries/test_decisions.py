from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from valdsl.dictionaries.decisions import Decision, format_example, load_decisions, parse_example, save_decisions
from valdsl.dictionaries.schemata import Alternative, Position, format_schema, parse_schema
from valdsl.util.errors import DataError

SCHEMA = "subj{np/nom} + {np/acc=uwaga} + {pp/na/acc; cp/że}?"
DECISIONS = [
    Decision("dać", "np/acc+np/dat", True),
    Decision("dać", "pp/w/loc", False, "label", note='=SUM(1); "quoted", and more'),
    Decision("zwracać", SCHEMA, True, "schema"),
    Decision("#", "np/dat", True, "example", "Ala *dała* [np/dat mu]."),
]
WORDS = st.text("ab{};=\\+?*[] ", min_size=1, max_size=5).map(str.strip).filter(bool)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.tsv"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "spać\t<empty>\taccept\n",
        "spać,<empty>,accept",
        "My decisions\n\nDecyzja;Czasownik;Rama;who\r\naccept;spać;<empty>;AB\r\n",
        "verb\tframe\tdecision\nspać\t<empty>\taccept\t# checked\n",
    ],
)
def test_saved_decisions_are_read_back_beside_existing_rows(path, text):
    path.write_text(text, "utf-8", newline="")
    existing = load_decisions(path)
    for decision in DECISIONS:
        assert save_decisions(path, [decision]) == []
    assert load_decisions(path) == [*existing, *DECISIONS]
    assert all(line in path.read_text("utf-8") for line in text.splitlines())


def test_replacing_and_removing_preserve_other_cells_and_return_previous_decisions(path):
    path.write_text(
        'verb,frame,decision,who\ndać,np/dat + np/acc,reject,AB\n# why\nspać,<empty>,accept,"A\nB\n"\n', "utf-8"
    )
    previous = save_decisions(path, DECISIONS[:1], removed=[Decision("spać", "<empty>", False)])
    assert [(decision.verb, decision.accepted) for decision in previous] == [("dać", False), ("spać", True)]
    assert path.read_text("utf-8") == "verb,frame,decision,who\n# why\ndać,np/acc+np/dat,accept,AB\n"


def test_concurrent_saves_lose_nothing(path):
    decisions = [Decision(f"verb{index}", "np/acc", True) for index in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda decision: save_decisions(path, [decision]), decisions))
    assert set(load_decisions(path)) == set(decisions)


def test_invalid_decision_leaves_file_unchanged(path):
    save_decisions(path, DECISIONS)
    with pytest.raises(DataError, match="one label"):
        save_decisions(path, [Decision("dać", "np/acc+np/dat", False, "label")])
    assert load_decisions(path) == DECISIONS


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("np/acc\taccept\tlable", "did you mean `label`"),
        ("{np/acc} {np/dat}\taccept\tschema", "expected a position"),
        ("{np/acc}\taccept", "write `schema`"),
        ("np/acc\taccept\texample", "needs the sentence"),
    ],
)
def test_invalid_row_is_reported_with_its_line(path, row, message):
    path.write_text(f"verb\tframe\tdecision\tcovers\ndać\t{row}\n", "utf-8")
    with pytest.raises(DataError, match=f":2: .*{message}"):
        load_decisions(path)


def test_adjunct_verdict_implies_label(path):
    path.write_text("spać\tpp/w/loc\tAdjunct\n", "utf-8")
    assert load_decisions(path) == [Decision("spać", "pp/w/loc", False, "label")]


def test_schema_key_ignores_order():
    reordered = "{cp/że;pp/na/acc} ? + SUBJ{np/nom}+{np/acc = uwaga}"
    assert Decision("zwracać", reordered, False, "schema").key == DECISIONS[2].key


@given(
    st.lists(
        st.tuples(st.lists(st.builds(Alternative, WORDS, st.none() | WORDS), min_size=1), st.booleans()), max_size=4
    )
)
def test_schema_text_round_trips(items):
    positions = [Position(tuple(alternatives), optional) for alternatives, optional in items]
    assert parse_schema(format_schema(positions)) == positions


@given(WORDS, WORDS, WORDS, WORDS)
def test_example_text_round_trips(before, verb, label, phrase):
    segments = [(before, None, False), (verb, None, True), (phrase, label, False)]
    assert parse_example(format_example(segments)) == segments
