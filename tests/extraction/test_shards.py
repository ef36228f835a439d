"""Results do not depend on the workers, the shard boundaries, the cache or the order of the files."""

import random

import pytest
from queries.tiny_language import RULES, write_corpus

import valdsl
from valdsl.corpus.readers import base
from valdsl.corpus.store import chunks, manifest, shard_entries
from valdsl.corpus.store.cache import Cache
from valdsl.extraction import examples, shard_worker

VIEWS = ("observations", "arguments", "examples", "contingency", "lexicon", "fillers", "entry_positions", "rule_hits")


def generate_sentences(seed):
    generator = random.Random(seed)
    for _ in range(25):
        nouns = [f"noun{generator.randrange(9)}:{case}" for case in generator.sample(["acc", "dat", "loc"], 2)]
        verb = generator.choice(["give:v", "give:v", "not take:v", f"verb{seed}:v"])
        yield " ".join(["Ala", verb, *nouns[: generator.randrange(3)], *["so"] * generator.randrange(4), "."])


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.setenv("VALDSL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(manifest, "SHARD_TOKENS", 300)
    (tmp_path / "tiny.vrules").write_text(RULES, "utf-8")
    for seed in range(8):
        write_corpus(tmp_path / f"{seed}.conllu", generate_sentences(seed))
    return sorted(tmp_path.glob("*.conllu"))


@pytest.fixture
def matched_shards(monkeypatch):
    shards, run_matcher = [], shard_worker.run_matcher

    def record_shard(compiled, shard, **options):
        shards.append(shard)
        return run_matcher(compiled, shard, **options)

    monkeypatch.setattr(shard_worker, "run_matcher", record_shard)
    return shards


def fetch_views(paths, jobs=1, **options):
    with valdsl.run(paths[0].parent / "tiny.vrules", paths, db=":memory:", jobs=jobs, **options) as results:
        return {view: results.file.fetch_rows(f"from {view} order by all") for view in VIEWS}


def remove_cached_matches():
    cache = Cache.from_environment()
    for name in cache.list_entries("matches"):
        cache.remove(name)


def test_incremental_run_matches_only_changed_shards_and_equals_full_run(paths, matched_shards):
    fetch_views(paths[:3] + paths[4:])
    matched_shards.clear()
    incremental = fetch_views(paths)
    incremental_count = len(matched_shards)
    matched_shards.clear()
    remove_cached_matches()
    assert fetch_views(paths, jobs=3) == incremental
    assert 0 < incremental_count < len(matched_shards)
    assert all(incremental.values())


def update_results(paths, name="run"):
    """Run into one file, and return what users can read of the run, and the id of its observation set."""
    directory = paths[0].parent
    with valdsl.run(directory / "tiny.vrules", paths, db=directory / "results.duckdb", name=name, jobs=2) as results:
        [(set_id,)] = results.file.fetch_rows("select set_id from stored_runs where run = ?", name)
        return read_outputs(results), set_id


def read_outputs(results):
    outputs = {
        view: results.file.fetch_rows(f"select * exclude (run) from {view} where run = ? order by all", results.run)
        for view in (*VIEWS, "documents", "entries", "entry_schemata")
    }
    for table, column in (("stored_verbs", "verb"), ("stored_frames", "frame"), ("stored_words", "word")):
        query = f"select {column} from {table} join stored_runs using (set_id) where run = ? order by all"
        outputs[table] = results.file.fetch_rows(query, results.run)
    outputs["entry"] = valdsl.verb_entry(results, "give", examples=5).frames
    outputs["uses"] = valdsl.list_uses(results, "give", limit=1000)
    return outputs


def read_full_run(paths):
    with valdsl.run(paths[0].parent / "tiny.vrules", paths, db=":memory:", name="run") as results:
        return read_outputs(results)


def test_set_is_updated_in_place_when_files_are_added_changed_and_removed(paths, monkeypatch):
    monkeypatch.setattr(manifest, "SHARD_TOKENS", 200)
    shared_cue_rules = RULES.replace('-> "loc" when', '-> "loc" | "acc" | "dat" when')  # counts are then thirds
    (paths[0].parent / "tiny.vrules").write_text(shared_cue_rules, "utf-8")
    set_ids = [update_results(paths[1:])[1]]
    steps = [(paths, None), (paths, paths[4]), (paths[:2] + paths[3:], None), (paths, None)]
    for selected_paths, changed_path in steps:
        if changed_path:
            write_corpus(changed_path, generate_sentences(40))
        outputs, set_id = update_results(selected_paths)
        assert outputs == read_full_run(selected_paths)
        set_ids.append(set_id)
    assert set_ids == [1] * 5


def test_update_keeps_the_unchanged_shards_of_a_changed_document(paths, monkeypatch):
    monkeypatch.setattr(manifest, "SHARD_TOKENS", 200)
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 1)
    monkeypatch.setattr(base, "CHUNK_BYTES", 2000)
    sentences = [sentence for seed in range(6) for sentence in generate_sentences(seed)]
    write_corpus(paths[0], sentences)
    update_results(paths[:1])
    write_corpus(paths[0], [*sentences, "Ala give:v alms:acc"])
    assert update_results(paths[:1]) == (read_full_run(paths[:1]), 1)


def test_set_is_not_updated_if_another_run_uses_it(paths):
    outputs, _ = update_results(paths[1:], "other")
    update_results(paths[1:])
    assert update_results(paths) == (read_full_run(paths), 2)
    with valdsl.open_results(paths[0].parent / "results.duckdb", "other") as results:
        assert read_outputs(results) == outputs


def test_set_is_not_updated_if_a_label_disappears(paths):
    (paths[0].parent / "tiny.vrules").write_text(RULES.replace("select $", '  "up" -> "up"\nselect $'), "utf-8")
    write_corpus(paths[0], ["Ala give:v up"])
    update_results(paths)
    assert update_results(paths[1:]) == (read_full_run(paths[1:]), 2)


def test_diff_compares_an_updated_set_by_document(paths):
    update_results(paths[1:])
    update_results(paths)
    directory = paths[0].parent
    options = {"db": directory / "results.duckdb", "name": "other", "parameters": {"locatives": "no"}}
    with valdsl.run(directory / "tiny.vrules", paths, **options) as results:
        query = "select count(*) from observations where run = 'run' and contains(frame, 'loc')"
        assert [(valdsl.diff(results, "run").changed_cues,)] == results.file.fetch_rows(query)


def test_results_are_independent_of_file_order_and_shard_size(paths, monkeypatch):
    expected = fetch_views(paths)
    monkeypatch.setattr(manifest, "SHARD_TOKENS", 700)
    monkeypatch.setattr(examples, "_MIN_MERGE_ROWS", 0)
    assert fetch_views(paths[::-1]) == expected


def test_corrupt_or_outdated_cache_entries_are_not_used(paths, matched_shards):
    expected = fetch_views(paths)
    shard_count, cache = len(matched_shards), Cache.from_environment()
    for name in cache.list_entries("matches"):
        if name[:16] == cache.list_entries("matches")[0][:16]:  # the entries of one shard
            (cache.directory / name).write_bytes(b"damaged" * 9)
    assert fetch_views(paths) == expected
    assert len(matched_shards) == shard_count + 1
    assert fetch_views(paths, parameters={"locatives": "no"}) != expected


def test_cached_regex_results_follow_edits(paths):
    for statements, expected_verb in [
        ('clean base: /^give$/ -> "hand"', "hand"),
        ('clean base: /^give$/ -> "pass"', "pass"),
        ("match m: it:V[base ~ /g.*/] mark it reflexive", "give się"),
        ("match m: it:V[base ~ /t.*/] mark it reflexive", "take się"),
    ]:
        (paths[0].parent / "tiny.vrules").write_text(f"{RULES}\n{statements}\n", "utf-8")
        assert expected_verb in {row[1] for row in fetch_views(paths[:1])["observations"]}


def test_least_recently_used_entries_are_evicted(paths, monkeypatch, matched_shards):
    monkeypatch.setattr(shard_entries, "_ENTRIES_PER_SHARD", 2)
    for locatives in ("yes", "no", "no"):
        fetch_views(paths[:1], parameters={"locatives": locatives})
    assert (len(Cache.from_environment().list_entries("matches")), len(matched_shards)) == (2, 2)
