"""Export a run's lexicon."""

from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import TextIO

from valdsl.api.results import Results
from valdsl.database.overwrite import check_overwrite
from valdsl.queries import export
from valdsl.util.atomic_write import get_format_suffix, write_atomically
from valdsl.util.errors import UsageError


def export_lexicon(
    results: Results, output: str | Path | TextIO, *, format: str | None = None, force: bool = False
) -> None:
    """Write the run's lexicon to a path or a text stream.

    `format` defaults to the path's extension, or else to TSV. `force` replaces a file that is not an export by valdsl,
    unless it is an input of a run.
    """
    if format is not None and format not in export.FORMATS:
        raise UsageError(f"`format` must be one of {', '.join(export.FORMATS)}, not `{format}`")
    suffix = get_format_suffix(Path(output)) if isinstance(output, str | PathLike) else ""
    if isinstance(output, str | PathLike):
        check_overwrite(Path(output), "export", results.file, force=force)
    format = format or {"xml": "tei"}.get(suffix, suffix if suffix in export.FORMATS else "tsv")
    with write_atomically(Path(output)) if isinstance(output, str | PathLike) else nullcontext(output) as stream:
        export.export_lexicon(results.file, results.run, format, stream)
