from contextlib import closing

from valdsl.api.decisions import get_decisions_path
from valdsl.dictionaries.decisions import Decision, save_decisions
from valdsl.web.snapshot import Snapshot


def test_cached_queue_follows_decisions(db, tmp_path):
    copy = tmp_path / "copy.duckdb"
    copy.write_bytes(db.read_bytes())
    with closing(Snapshot(copy)) as snapshot, snapshot.open_run(None) as results:
        cache = snapshot.get_entry_cache(results)
        cache._thread.join()
        before = cache.load_queue(results, 0, 100)
        first_pair, *other_pairs = before["pairs"]
        save_decisions(get_decisions_path(results), [Decision(*first_pair, True)])
        snapshot.follow_decisions(results)
        after = cache.load_queue(results, 0, 100)
    assert (after["total"], after["done"]) == (before["total"], before["done"] + 1)
    assert after["pairs"] == other_pairs
