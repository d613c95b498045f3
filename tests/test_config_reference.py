"""The docs' config reference and examples keep in step with the schema."""

import re

import pytest
import yaml

from neighborwood.config.reference import config_reference
from neighborwood.config.root import Config, parse_config
from project import REPOSITORY

DOCS = REPOSITORY / "docs"


def test_the_reference_is_current():
    advice = "Run: python -m neighborwood.config.reference > docs/config.md"
    assert (DOCS / "config.md").read_text("utf-8") == config_reference(), advice


def test_the_reference_has_every_key_of_the_schema():
    schema = Config.model_json_schema()
    keys = [
        key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())
    ]
    listed = re.findall(r"^\| `(\w+)` \|", config_reference(), re.MULTILINE)
    assert sorted(listed) == sorted(keys)


@pytest.mark.parametrize("path", sorted(DOCS.glob("examples/*.yaml")), ids=lambda path: path.stem)
def test_an_example_is_a_valid_config(path):
    assert parse_config(yaml.safe_load(path.read_text("utf-8"))).datasets


def test_the_snippets_on_field_data_are_valid_entries():
    base = {"plants": "stems.csv", "response": "growth", "family": "normal", "radius": 10}
    text = (DOCS / "field-data.md").read_text("utf-8")
    snippets = list(map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)))
    assert snippets
    for snippet in snippets:
        parse_config(snippet if "datasets" in snippet else {"datasets": {"a": base | snippet}})
