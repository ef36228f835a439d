import sys

from valdsl.cli.output import print_table


def test_table_aligns_numbers_right_and_indents_details(capsys):
    print_table(["verb", "n"], [["a", 5], ["b", 120]], details=[[[("example", "")]]], wrap=False)
    assert capsys.readouterr().out.splitlines() == ["verb    n", "a       5", "    example", "b     120"]


def test_table_wraps_to_terminal_width(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "20")
    print_table(["verb", "frames"], [["give", "[bold] one two three four"]])
    lines = [line.rstrip() for line in capsys.readouterr().out.splitlines()]
    assert lines[1:] == ["give  [bold] one two", "      three four"]
