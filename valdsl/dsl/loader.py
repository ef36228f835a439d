"""Find a rule file, read it with the files that it uses, and compile it to a `RuleFile`."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from valdsl.dsl.grammar import Grammar, RuleFile, UnusedName
from valdsl.dsl.names import SymbolTable
from valdsl.dsl.nodes import Node
from valdsl.dsl.parser import parse_string, parse_text
from valdsl.dsl.patterns import PatternParser
from valdsl.dsl.rules import parse_cue, parse_rules
from valdsl.dsl.settings import MethodCatalog
from valdsl.dsl.settings_parser import parse_columns, parse_path, parse_paths, parse_settings
from valdsl.dsl.syntax import Or
from valdsl.dsl.tagsets import Tagsets
from valdsl.dsl.trees import parse_base_cleanup, parse_corpus_error, parse_text_rewrites, parse_trees
from valdsl.util.errors import RuleError, SourceLocation, UsageError, format_suggestion
from valdsl.util.resources import RULES_DIRECTORY
from valdsl.util.text import DecodeError, decode_text

RULE_FILE_SUFFIX = ".vrules"
MAX_BYTES = 5_000_000
MAX_USE_DEPTH = 50
_SECTION_HEADER = re.compile(r"\n# ---- (.+) ----\n")  # as `format_rule_text` writes it


def list_shipped_rules() -> list[str]:
    return sorted(path.stem for path in RULES_DIRECTORY.glob(f"*{RULE_FILE_SUFFIX}"))


def is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(RULES_DIRECTORY)


def find_rule_file(name: str | Path) -> Path:
    """Return the file at the path `name`, or else the shipped file of that name."""
    if path := _resolve_rule_name(str(name), Path()):
        return path
    shipped = list_shipped_rules()
    hint = format_suggestion(Path(name).stem, shipped)
    raise UsageError(f"{name}: no such rule file (the shipped ones are {', '.join(shipped)}){hint}")


def load_rules(
    rules: str | Path,
    overrides: Mapping[str, str] | None = None,
    query: str | None = None,
    *,
    methods: MethodCatalog,
) -> RuleFile:
    """Load and check a rule file.

    `overrides` sets parameters. `query` is a pattern, with its context and agreement, to append as the last rule.
    `methods` declares what `select`, `compare` and `inherit` can name.
    """
    path, overrides = find_rule_file(rules), overrides or {}
    statements, texts = _read_statements(path)
    if query is not None:  # on a separate line, so that an error quotes only the user's text
        statements += parse_text("pattern", f"match query:\n{query}")
    rule_file, patterns = _compile_statements(path, statements, overrides, methods)
    return replace(rule_file, files=texts, unused=_check_unused_names(patterns, overrides, path))


def format_rule_text(rule_file: RuleFile) -> str:
    """Return the text that a run stores: the rule file's, then a section for each used file, in reading order."""
    (_, main_text), *used_files = rule_file.files.items()
    return main_text + "".join(f"\n# ---- {path.name} ----\n{text}" for path, text in used_files)


def is_equivalent_rule_text(
    stored_text: str, rule_file: RuleFile, parameters: Mapping[str, str], methods: MethodCatalog
) -> bool:
    """Return whether a run's `stored_text` compiles to the same grammar and settings as `rule_file`.

    They must be equal both with the default parameter values and with the run's `parameters`.
    """
    texts = (stored_text, format_rule_text(rule_file))
    if texts[0] == texts[1]:
        return True
    try:
        statement_lists = [_parse_rule_text(text) for text in texts]
        for overrides in ({}, parameters):
            stored, current = (
                _compile_statements(rule_file.path, statements, overrides, methods)[0] for statements in statement_lists
            )
            if (repr(stored.grammar), stored.settings) != (repr(current.grammar), current.settings):
                return False
    except (RuleError, UsageError):  # such as a parameter that the rule file no longer has
        return False
    return True


def _parse_rule_text(rule_text: str) -> list[Node]:
    """Return the statements of `format_rule_text`'s output, with each `use` replaced by its section."""
    main_text, *parts = _SECTION_HEADER.split(rule_text)
    sections = deque(zip(parts[::2], parts[1::2], strict=True))

    def expand_uses(text: str) -> list[Node]:
        statements = []
        for statement in parse_text("rules", text):
            if statement.node_type != "use":
                statements.append(statement)
                continue
            name = Path(parse_string(statement.children[0])).name
            if sections and sections[0][0] in (name, name + RULE_FILE_SUFFIX):  # otherwise it was included earlier
                statements += expand_uses(sections.popleft()[1])
        return statements

    statements = expand_uses(main_text)
    if sections:
        raise UsageError(f"no `use` matches the section `{sections[0][0]}`")
    return statements


def _resolve_rule_name(name: str, directory: Path, including_file: Path | None = None) -> Path | None:
    """Search `directory`, then the shipped rules. A file that uses its own name gets the shipped file, if any."""
    candidates = (root / (name + suffix) for root in (directory, RULES_DIRECTORY) for suffix in ("", RULE_FILE_SUFFIX))
    return min((path for path in candidates if path.is_file()), key=lambda path: path == including_file, default=None)


def _read_statements(path: Path) -> tuple[list[Node], dict[Path, str]]:
    """Return the statements of `path` with each `use` expanded, and the text of each file that was read."""
    statements: list[Node] = []
    texts: dict[Path, str] = {}

    def include_file(file: Path, include_stack: tuple[Path, ...]) -> None:
        texts[file.resolve()] = text = _read_text(file)
        for statement in parse_text(str(file), text, is_cached=_has_shipped_text(file, text)):
            if statement.node_type != "use":
                statements.append(statement)
                continue
            (target,) = statement
            name = parse_string(target)
            used_file = _resolve_rule_name(name, file.parent, file)
            if used_file is None:
                siblings = (file.parent / name).parent.glob(f"*{RULE_FILE_SUFFIX}")
                hint = format_suggestion(name, [str(sibling.relative_to(file.parent)) for sibling in siblings])
                raise target.create_error(f"no such rule file{hint}")
            if used_file.resolve() in include_stack:
                raise target.create_error("circular `use`: this file ends up using itself")
            if len(include_stack) > MAX_USE_DEPTH:
                raise target.create_error(f"`use` is nested more than {MAX_USE_DEPTH} deep")
            if used_file.resolve() not in texts:
                include_file(used_file, (*include_stack, used_file.resolve()))

    include_file(path, (path.resolve(),))
    return statements, texts


def _has_shipped_text(path: Path, text: str) -> bool:
    """Return whether `path` is a shipped file, or an unchanged copy of one such as `valdsl init` writes."""
    candidates = (RULES_DIRECTORY / path.name, RULES_DIRECTORY / path.parent.name / path.name)
    return any(candidate.is_file() and _read_text(candidate) == text for candidate in candidates)


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path}: a rule file may have {MAX_BYTES:,} bytes at most")
    try:
        return re.sub(r"\r\n?", "\n", decode_text(path.read_bytes()))
    except DecodeError as error:
        location = SourceLocation(str(path), error.line or 1, len(error.line_prefix) + 1, error.line_prefix)
        raise RuleError("this is not UTF-8 text; save the file as UTF-8", location) from None


def _compile_statements(
    path: Path, statements: list[Node], overrides: Mapping[str, str], methods: MethodCatalog
) -> tuple[RuleFile, PatternParser]:
    """Return the rule file without `files` and `unused`, and the parser, whose symbol table records the names used."""

    def find_statements(node_type: str) -> list[Node]:
        return [statement for statement in statements if statement.node_type == node_type]

    symbols = SymbolTable(statements, overrides)
    patterns = PatternParser(symbols, Tagsets(find_statements("tagset")))
    rules, tests = parse_rules(statements, patterns)
    trees = parse_trees(find_statements("tree"), patterns)
    for keyword, *_ in find_statements("rule") if trees else ():
        if keyword.text != "match":
            raise keyword.create_error(
                "a file with `tree` builds no phrases; use `match` to adjust a verb's dependents"
            )
    records = find_statements("record")
    grammar = Grammar(
        tagsets=patterns.tagsets,
        base_cleanups=tuple(parse_base_cleanup(clean, patterns) for clean in find_statements("clean")),
        lemma_rewrites=parse_text_rewrites(find_statements("clean_text"), "lemma"),
        label_rewrites=parse_text_rewrites(find_statements("clean_text"), "label"),
        corpus_errors=tuple(parse_corpus_error(error, patterns) for error in find_statements("corpus_error")),
        rules=tuple(rules),
        split=Or(tuple(patterns.parse_test(test) for (test,) in find_statements("split"))),
        trees=trees,
        cue=parse_cue(find_statements("cue"), find_statements("gold_mark"), patterns),
        records_arguments=bool(trees) or not records or records[-1].children[1].text == "arguments",
    )
    corpora = [strings for keyword, strings in find_statements("paths") if keyword.text == "corpus"]
    samples, columns = find_statements("sample"), find_statements("columns")
    analyzers = find_statements("analyzer")
    sample, sample_golds = samples[-1] if samples else (None, None)
    rule_file = RuleFile(
        path=path,
        files={},
        parameters={name: value.text for name, value in symbols.definitions["param"].items()},
        grammar=grammar,
        settings=parse_settings(statements, symbols, methods),
        corpus=parse_paths(corpora[-1]) if corpora else (),
        columns=parse_columns(columns[-1]) if columns else (),
        analyzer=parse_string(analyzers[-1].children[0]) if analyzers else None,
        sample=parse_path(sample) if sample else None,
        sample_golds=parse_paths(sample_golds) if sample_golds else (),
        tests=tuple(tests),
        unused=(),
    )
    return rule_file, patterns


def _check_unused_names(patterns: PatternParser, overrides: Mapping[str, str], path: Path) -> tuple[UnusedName, ...]:
    """Return the unused names to report. Raise for an unused override, or an error in an unused `let`."""
    unused = patterns.symbols.list_unused()
    for name in unused:
        if name.definition_type == "param" and name.name in overrides:
            raise UsageError(f"--set {name.name} would have no effect: no statement in force uses `${name.name}`")
        if name.definition_type == "let":
            patterns.parse_pattern(patterns.symbols.definitions["let"][name.name])
    # A user's file need not use every name that a shipped file defines.
    return tuple(name for name in unused if is_shipped(path) or not is_shipped(Path(name.location.file)))
