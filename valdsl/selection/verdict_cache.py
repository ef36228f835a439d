"""Reuses an earlier run's `pretrained` verdicts, which no cutoff, gold or decision changes."""

from duckdb import DuckDBPyConnection

from valdsl import __version__
from valdsl.database.digests import compute_stage_digest, list_digest_runs
from valdsl.database.schema import run_step
from valdsl.dsl.settings import Settings
from valdsl.selection import calibrated, pretrained


def compute_verdicts_digest(observations_key: str, settings: Settings) -> str | None:
    """Return a hash of all that the selected method's verdicts depend on, or None if they cannot be reused."""
    method = settings.select
    if method.name != pretrained.METHOD.name or any(other.name == calibrated.METHOD.name for other in settings.compare):
        return None
    if not method.options["threshold"]:  # then the stored scores do not show which cut frames were accepted
        return None
    weights = pretrained.WEIGHTS_PATH.read_bytes()
    return compute_stage_digest("selection/pretrained", __version__, observations_key, method, settings.maps, weights)


def copy_verdicts(connection: DuckDBPyConnection, digest: str | None) -> bool:
    """Return whether a run has verdicts with `digest`. They are copied, since that run may be about to be replaced."""
    runs = list_digest_runs(connection, "stored_verdict_digests", digest)
    for run in runs[:1]:
        run_step(connection, "selection/pretrained/copy_verdicts", run=run)
        run_step(connection, "selection/pretrained/copy_labels", run=run)
    return bool(runs)
