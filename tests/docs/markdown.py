"""Find the code blocks of the project's Markdown pages, and run their console sessions."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from valdsl.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class CodeBlock(NamedTuple):
    language: str
    code: str
    location: str


def find_code_blocks(page, *languages):
    text = page.read_text("utf-8")
    line_numbers = {match: text.count("\n", 0, match.start()) + 1 for match in FENCE.finditer(text)}
    return [
        CodeBlock(*match.groups(), f"{page.name}:{line}")
        for match, line in line_numbers.items()
        if match[1] in languages
    ]


def replay_session(block, capsys):
    """Run each `$ valdsl` line. The lines below it must be in its output, in order; `…` is any text."""
    for session in re.split(r"^\$ valdsl ", block.code, flags=re.MULTILINE)[1:]:
        command, *expected_lines = session.splitlines()
        capsys.readouterr()
        assert main(shlex.split(command)) == 0, f"{block.location}: {command}"
        output = capsys.readouterr().out
        lines = (" ".join(line.split()) for line in output.splitlines())
        for line in expected_lines:
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("…")))
            assert any(re.search(pattern, output_line) for output_line in lines), (
                f"{block.location}: no `{line}` in\n{output}"
            )
