"""Score the structure of a run's schemata against a gold with alternatives, and print a sample of its idioms.

valdsl run polish --corpus XCES --gold WALENTY --verbs FILE
python benchmarks/entries.py results.duckdb
"""

import argparse
from collections import defaultdict
from itertools import combinations, product

import valdsl

Schemata = dict[str, list[list[set[str]]]]  # for each verb, the labels of each position of each schema

_LEARNED_POSITIONS = """
    select verb, schema_index, list(label) from entry_positions
    where run = ? and function is null and lexeme is null group by verb, schema_index, position_index
"""
_GOLD_POSITIONS = """
    with fillers as (
        select run, dictionary, position, flatten(list(labels)) as labels from dictionary_positions group by all
    )
    select verb, dictionary || frame, labels
    from (select *, unnest(labels_of(frame)) as position from dictionary_frames)
    semi join evaluated_verbs using (run, verb) join fillers using (run, dictionary, position)
    where run = ?
"""
_IDIOM_SAMPLE = """
    select verb || ': ' || string_agg(label || ' ' || form, ' + ' order by position_index) as idiom
    from entry_positions where run = ? and lexeme is not null group by verb, schema_index order by md5(idiom) limit 100
"""


def load_schemata(results: valdsl.Results, query: str) -> Schemata:
    positions = defaultdict(list)
    for verb, schema_key, labels in results.file.fetch_rows(query, results.run):
        positions[verb, schema_key].append(set(labels))
    schemata = defaultdict(list)
    for (verb, _), schema in positions.items():
        schemata[verb].append(schema)
    return schemata


def collect_pairs(schemata: Schemata, other: Schemata, measure: str) -> set[tuple[str, ...]]:
    """Return each verb's pairs of labels under `measure`, for the labels that its entry in `other` has too."""
    pairs = set()
    for verb, verb_schemata in schemata.items():
        shared_labels = {label for schema in other.get(verb, ()) for position in schema for label in position}
        for schema in verb_schemata:
            positions = [position & shared_labels for position in schema]
            groups = zip(positions, positions, strict=True) if measure == "alternation" else combinations(positions, 2)
            pairs |= {(verb, *sorted(pair)) for group in groups for pair in product(*group) if pair[0] != pair[1]}
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--run")
    args = parser.parse_args()
    with valdsl.open_results(args.db, run=args.run) as results:
        learned, gold = load_schemata(results, _LEARNED_POSITIONS), load_schemata(results, _GOLD_POSITIONS)
        idioms = results.file.fetch_rows(_IDIOM_SAMPLE, results.run)
    print("| measure | precision | recall | F | gold pairs |\n|---|--:|--:|--:|--:|")
    for measure in ("alternation", "cooccurrence"):
        actual, expected = collect_pairs(learned, gold, measure), collect_pairs(gold, learned, measure)
        sizes = len(actual), len(expected), (len(actual) + len(expected)) / 2
        scores = " | ".join(f"{100 * len(actual & expected) / (size or 1):.1f}" for size in sizes)
        print(f"| {measure} | {scores} | {len(expected):,} |")
    print("", *(idiom for (idiom,) in idioms), sep="\n")


if __name__ == "__main__":
    main()
