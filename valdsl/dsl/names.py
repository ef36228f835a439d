"""The symbol table of a rule file: parameters, tests, sets, phrases and labels."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from valdsl.dsl.grammar import GOVERNOR, HEAD, UnusedName
from valdsl.dsl.nodes import MAX_DEPTH, Node
from valdsl.dsl.parser import get_keywords, parse_text
from valdsl.dsl.syntax import ANY, EDGE, WORD
from valdsl.util.errors import RuleError, UsageError, format_suggestion

BUILT_IN = (WORD.name, ANY.name, EDGE.name)
_BOOLEAN_WORDS = {"yes": True, "no": False, "true": True, "false": False, "on": True, "off": False}


class SymbolTable:
    """A file may redefine a name from a file that it uses; the last definition applies everywhere."""

    def __init__(self, statements: list[Node], overrides: Mapping[str, str]) -> None:
        self.definitions: dict[str, dict[str, Node]] = {"param": {}, "let": {}, "set": {}}
        self.phrases: dict[str, Node] = {}
        self.labels = {GOVERNOR}
        self._declared_at: dict[tuple[str, str], Node] = {}
        self._used_names: set[tuple[str, str]] = set()
        self._expansion_stack: list[tuple[str, str]] = []
        for statement in statements:
            if statement.node_type in self.definitions:
                self._define_name(statement.node_type, *statement)
            elif statement.node_type == "rule" and statement.children[0].text != "match":
                self._declare_name("phrase", name := statement.children[1])
                self.phrases.setdefault(name.text, name)
            self.labels.update(_iterate_defined_labels(statement))
        self.labels.discard(HEAD)
        for name in self.phrases.keys() & self.definitions["let"].keys():
            raise self.phrases[name].create_error(f"`{name}` already names a test")
        for name, text in overrides.items():
            self._override_parameter(name, text)

    def _declare_name(self, definition_type: str, name: Node) -> None:
        if definition_type in ("let", "phrase") and name.text in (*BUILT_IN, *get_keywords()):
            raise name.create_error(f"`{name.text}` is a keyword; choose another name")
        self._declared_at[definition_type, name.text] = name

    def _define_name(self, definition_type: str, name: Node, value: Node) -> None:
        previous = self._declared_at.get((definition_type, name.text))
        if previous and previous.source is name.source:
            raise name.create_error(f"`{name.text}` is already defined, on line {previous.location.line}")
        self._declare_name(definition_type, name)
        self.definitions[definition_type][name.text] = value

    def _override_parameter(self, name: str, text: str) -> None:
        parameters = self.definitions["param"]
        if name not in parameters:
            known_names = f"its parameters are {', '.join(parameters)}" if parameters else "it has none"
            hint = format_suggestion(name, parameters)
            raise UsageError(f"--set {name}: the rule file has no such parameter ({known_names}){hint}")
        parameters[name] = parse_text(f"--set {name}", text, "setting")

    @contextmanager
    def expand_reference(self, definition_type: str, reference: Node) -> Iterator[Node]:
        """Yield the definition that `reference` names. Raise if it is undefined, circular or too deep."""
        name = reference.text.removeprefix("$")
        if name not in self.definitions[definition_type]:
            raise self._create_undefined_error(definition_type, name, reference)
        if (definition_type, name) in self._expansion_stack:
            raise reference.create_error(f"`{name}` is defined in terms of itself")
        if len(self._expansion_stack) > MAX_DEPTH:
            raise reference.create_error(f"definitions are nested more than {MAX_DEPTH} deep")
        self._used_names.add((definition_type, name))
        self._expansion_stack.append((definition_type, name))
        try:
            yield self.definitions[definition_type][name]
        finally:
            self._expansion_stack.pop()

    def _create_undefined_error(self, definition_type: str, name: str, reference: Node) -> RuleError:
        known_names = [*self.definitions[definition_type]]
        if definition_type == "let":
            known_names += [*self.phrases, *BUILT_IN, *get_keywords()]
        description = {"param": "parameter", "let": "test or phrase", "set": "set"}[definition_type]
        advice = f"; `rule {name}: ...` or `let {name} = ...` would define it" if definition_type == "let" else ""
        return reference.create_error(
            f"no {description} is named `{name}`{format_suggestion(name, known_names) or advice}"
        )

    def resolve_parameter(self, node: Node) -> Node:
        """Return the parameter's value if `node` is a `$parameter`, otherwise `node`."""
        if not node.text.startswith("$"):
            return node
        with self.expand_reference("param", node) as value:
            return self.resolve_parameter(value)

    def evaluate_condition(self, when: Node | None) -> bool:
        if when is None:
            return True
        negated, parameter = when
        value = self.resolve_parameter(parameter)
        if value.text.lower() not in _BOOLEAN_WORDS:
            raise value.create_error(f"`{parameter.text}` must be `yes` or `no`")
        return _BOOLEAN_WORDS[value.text.lower()] != bool(negated)

    def is_phrase_type(self, name: str) -> bool:
        self._used_names.add(("phrase", name))
        return name in self.phrases or name in BUILT_IN

    def check_label(self, name: str, node: Node) -> str:
        if name not in self.labels:
            raise node.create_error(f"no rule gives a label or mark `{name}`{format_suggestion(name, self.labels)}")
        return name

    def list_unused(self) -> list[UnusedName]:
        """Return the unreferenced names, except phrases: a phrase may exist only to hide its words."""
        unused = (key for key in self._declared_at if key not in self._used_names and key[0] != "phrase")
        return [
            UnusedName(definition_type, name, self._declared_at[definition_type, name].location)
            for definition_type, name in unused
        ]


def _iterate_defined_labels(statement: Node) -> Iterator[str]:
    label_index = {"labeled": 0, "mark": 2, "link": 1, "tree_link": 0, "tree_mark": 0, "through": 0}
    if statement.node_type in ("rule", "let", "tree"):
        for node in statement.find_subtrees(*label_index):
            yield node.children[label_index[node.node_type]].text
