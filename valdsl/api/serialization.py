"""Convert what the API functions return to JSON data."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from valdsl.util.row_formats import to_json_value


def to_json_data(value: Any) -> Any:
    """Convert dataclasses and named tuples to dicts, recursively. A schema or example also gets its `text`."""
    if is_dataclass(value):
        names = ["text"] * hasattr(value, "text") + [field.name for field in fields(value)]
        return {name: to_json_data(getattr(value, name)) for name in names}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: to_json_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_data(item) for item in value]
    return to_json_value(value)
