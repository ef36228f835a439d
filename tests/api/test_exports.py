import inspect
import tomllib
from pathlib import Path

import pytest

import valdsl


def test_dir_lists_the_api():
    assert [name for name in dir(valdsl) if not name.startswith("_")] == sorted(valdsl.__all__)


def test_pandas_is_declared_as_an_extra():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["optional-dependencies"]["pandas"][0].startswith("pandas")


@pytest.mark.parametrize("name", valdsl.__all__)
def test_export_is_documented(name):
    assert inspect.getdoc(getattr(valdsl, name))
    assert name in (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
