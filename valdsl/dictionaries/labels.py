"""The labels that a rule file can produce, against which dictionaries and decisions are validated."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, product

import pyarrow as pa
import pyarrow.compute as pc

from valdsl.dsl.grammar import Field, Grammar, Template
from valdsl.dsl.settings import Settings
from valdsl.util.errors import format_suggestion

_MAX_SUGGESTIONS_PER_TEMPLATE = 200


class LabelValidator:
    """A label is known if a cue line can produce it, if it names or fills a slot, or if a `scope` lists it."""

    def __init__(self, grammar: Grammar, settings: Settings) -> None:
        self._attributes = grammar.tagsets.attributes
        templates = {template for line in grammar.cue.lines for template in line.outcomes if template}
        self._patterns = {template: self._compile_template(template) for template in templates}
        self._slot_labels = {label.lower() for name, labels in settings.slots.items() for label in (name, *labels)}
        self._scope = None if settings.scope == Settings.scope else f"^(?:{settings.scope})$"
        self.is_known = cache(self._is_known)

    def suggest_label(self, label: str) -> str:
        """Return a `did you mean` suffix for the unknown `label`, or an empty string."""
        labels = {text for template in self._patterns for text in self._expand_template(template, label)}
        # A shared prefix dominates the similarity ratio, so the last segment is compared alone first.
        prefix, slash, suffix = label.rpartition("/")
        suffixes = [text.removeprefix(prefix + slash) for text in labels if text.startswith(prefix + slash)]
        return format_suggestion(suffix, suffixes).replace("`", f"`{prefix}{slash}", 1) or format_suggestion(
            label, labels
        )

    def _is_known(self, label: str) -> bool:
        # Prefer templates of the label's shape, or `pp/{prep.base}` would accept `pp/o/akk` as the lemma `o/akk`.
        patterns = [pattern for template, pattern in self._patterns.items() if _fits_shape(template, label)]
        if label.lower() in self._slot_labels or any(
            pattern.fullmatch(label) for pattern in patterns or self._patterns.values()
        ):
            return True
        if self._scope is None:
            return False
        return bool(pc.match_substring_regex(pa.scalar(label), self._scope, ignore_case=True).as_py())

    def _compile_template(self, template: Template) -> re.Pattern[str]:
        # A free field must not match the text of a later one, or `pp/{base}{/Case?}` would accept `pp/o/akk`.
        any_text = "[^/]+" if any(isinstance(part, Field) and part.prefix == "/" for part in template) else ".+"

        def convert_to_regex(part: str | Field) -> str:
            if isinstance(part, str):
                return re.escape(part)
            values = self._attributes.get(part.attribute)
            regex = any_text if values is None else "|".join(map(re.escape, [*values, "?"]))
            return f"(?:{re.escape(part.prefix)}(?:{regex}){re.escape(part.suffix)}){'?' * part.is_optional}"

        return re.compile("".join(map(convert_to_regex, template)), re.IGNORECASE)

    def _expand_template(self, template: Template, label: str) -> Iterator[str]:
        """Yield labels of `template`, with the inner words of `label` as the values of lemma fields."""
        words = re.findall(r"\w+", label)[1:3]
        choices = [
            [part] if isinstance(part, str) else self._attributes.get(part.attribute, words) for part in template
        ]
        return map("".join, islice(product(*choices), _MAX_SUGGESTIONS_PER_TEMPLATE))


def _fits_shape(template: Template, label: str) -> bool:
    """Return whether `label` has the first segment of `template`, and a number of slashes that it allows."""
    text = "".join(part if isinstance(part, str) else "{}" for part in template).lower()
    optional_count = sum((part.prefix + part.suffix).count("/") for part in template if isinstance(part, Field))
    has_same_type = text.partition("/")[0] == label.lower().partition("/")[0]
    return has_same_type and 0 <= label.count("/") - text.count("/") <= optional_count
