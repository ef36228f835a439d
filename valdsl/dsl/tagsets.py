"""Parse tagset declarations, and decode tags with them."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import product

from valdsl.dsl.nodes import Node
from valdsl.dsl.parser import parse_string
from valdsl.dsl.syntax import STRING_ATTRIBUTES
from valdsl.util.errors import format_suggestion

POS = "pos"
MAX_READINGS_IN_TAG = 1000
_FEATURE_SEPARATOR = re.compile(r"\||[\s;,](?=[\w\[\]]+=)")  # vertical files often use a space
Features = dict[str, str]
AttributeValues = dict[str, list[str]]


@dataclass
class Tagset:
    name: str
    layout: str  # colon, position or feature
    attributes: dict[str, list[str]] = field(default_factory=dict)
    classes: dict[str, list[tuple[str, bool]]] = field(default_factory=dict)  # (attribute, is_optional)
    aliases: dict[str, str] = field(default_factory=dict)
    _value_cache: dict[tuple[str, ...], list[str]] = field(default_factory=dict, repr=False, compare=False)

    def parse_tag(self, tag: str) -> AttributeValues | None:
        """Return the values that `tag` allows for each attribute, or None if it is not in this tagset."""
        native_tag, *universal = tag.split("\t")
        if self.layout == "feature":
            return self._parse_feature_tag(*(universal or native_tag.replace(":", "|").split("|", 1)))
        return (
            self._parse_positional_tag(native_tag) if self.layout == "position" else self._parse_colon_tag(native_tag)
        )

    def _resolve_values(self, attribute: str, raw_values: list[str]) -> list[str]:
        """Return the declared names of `raw_values`, or an empty list if any is not a value of `attribute`."""
        key = (attribute, *raw_values)
        if key not in self._value_cache:
            declared = self.attributes.get(attribute, ())
            values = [name for value in raw_values for name in self._resolve_alias(value, declared)]
            self._value_cache[key] = values if set(values) <= set(declared) else []
        return self._value_cache[key]

    def _resolve_alias(self, value: str, declared: Container[str]) -> list[str]:
        """A declared value is never an alias. An alias may stand for several values, joined by dots."""
        target = value if value in declared else self.aliases.get(value, value)
        return [target] if target in declared or value not in self.aliases else target.split(".")

    def _parse_colon_tag(self, tag: str) -> AttributeValues | None:
        pos, *parts = tag.split(":")
        pos = pos if pos in self.classes else self.aliases.get(pos, pos)
        if pos not in self.classes:
            return None
        allowed_values = {POS: [pos]}
        for attribute, optional in self.classes[pos]:
            raw_values = parts[0].split(".") if parts else []
            if (
                values := self.attributes[attribute]
                if raw_values == ["_"]
                else self._resolve_values(attribute, raw_values)
            ):
                allowed_values[attribute] = values
                del parts[0]
            elif not optional:
                return None
        return None if parts else allowed_values

    def _parse_positional_tag(self, tag: str) -> AttributeValues | None:
        if not len(self.attributes) <= len(tag) <= len(self.attributes) + 1:  # some corpora add aspect at the end
            return None
        allowed_values = {
            attribute: self._resolve_values(attribute, [letter])
            for (attribute, declared), letter in zip(self.attributes.items(), tag, strict=False)
            if declared and letter != "-"
        }
        return allowed_values if all(allowed_values.values()) else None

    def _parse_feature_tag(self, pos: str, features: str = "") -> AttributeValues | None:
        pairs = (feature.strip().partition("=") for feature in _FEATURE_SEPARATOR.split(features))
        allowed_values = {
            name: values
            for name, _, raw_values in pairs
            if (values := self._resolve_values(name, raw_values.split(",")))
        }
        return {**allowed_values, POS: pos_values} if (pos_values := self._resolve_values(POS, [pos])) else None


class Tagsets:
    """The tagsets of a rule file. They are tried in reverse order, so an extension takes precedence over its parent."""

    def __init__(self, statements: list[Node]) -> None:
        self.by_name: dict[str, Tagset] = {}
        self.attributes: dict[str, list[str]] = {}
        self.aliases: dict[str, str] = {}
        self._decode_cache: dict[str, list[Features] | None] = {}
        for statement in statements:
            tagset = self._parse_tagset(statement)
            self.by_name[tagset.name] = tagset
            self.aliases |= tagset.aliases
            for attribute, values in tagset.attributes.items():
                self.attributes[attribute] = list(dict.fromkeys([*self.attributes.get(attribute, ()), *values]))

    def __repr__(self) -> str:
        return repr(self.by_name)

    def decode_tag(self, tag: str) -> list[Features] | None:
        """Return the readings of `tag`, or None if it is invalid. An empty tag has one reading, with no features."""
        if tag not in self._decode_cache:
            self._decode_cache[tag] = self._expand_tag(tag) if tag.strip() and self.by_name else [{}]
        return self._decode_cache[tag]

    def _expand_tag(self, tag: str) -> list[Features] | None:
        for tagset in reversed(self.by_name.values()):
            if (allowed_values := tagset.parse_tag(tag)) is not None:
                combinations = product(*map(dict.fromkeys, allowed_values.values()))
                limited = zip(range(MAX_READINGS_IN_TAG + 1), combinations, strict=False)
                readings = [dict(zip(allowed_values, values, strict=True)) for _, values in limited]
                return readings if len(readings) <= MAX_READINGS_IN_TAG else None
        return None

    def _parse_tagset(self, statement: Node) -> Tagset:
        name, parent, layout, *_ = statement
        tagset = Tagset(name.text, layout.text if layout else "colon")
        if tagset.layout not in ("colon", "position", "feature"):
            raise layout.create_error("tags are read by `colon`, `position` or `feature`")
        if parent:
            if not (base := self.by_name.get(parent.text)):
                raise parent.create_error(
                    f"no tagset `{parent.text}` comes before{format_suggestion(parent.text, self.by_name)}"
                )
            tagset = Tagset(name.text, base.layout, dict(base.attributes), dict(base.classes), dict(base.aliases))
        for attribute, *values in statement.find_children("attribute"):
            if attribute.text in STRING_ATTRIBUTES:
                raise attribute.create_error(f"`{attribute.text}` is built in, and cannot be declared")
            inherited = tagset.attributes.get(attribute.text, [])
            tagset.attributes[attribute.text] = inherited + [parse_string(value) for value in values if value]
        for names, *attributes in statement.find_children("word_class"):
            class_layout = [_parse_class_attribute(tagset, attribute) for attribute in attributes if attribute]
            tagset.classes |= dict.fromkeys(map(parse_string, names), class_layout)
        if tagset.classes:
            tagset.attributes[POS] = list(tagset.classes)
        declared = [value for values in tagset.attributes.values() for value in values]
        for names, target in statement.find_children("alias"):
            if parse_string(target) not in declared and not set(parse_string(target).split(".")) <= set(declared):
                raise target.create_error(
                    f"this tagset has no such value{format_suggestion(parse_string(target), declared)}"
                )
            tagset.aliases |= dict.fromkeys(map(parse_string, names), parse_string(target))
        return tagset


def _parse_class_attribute(tagset: Tagset, node: Node) -> tuple[str, bool]:
    name, optional = node
    if name.text not in tagset.attributes:
        raise name.create_error(
            f"no attribute `{name.text}` is declared{format_suggestion(name.text, tagset.attributes)}"
        )
    return name.text, optional is not None
