"""The config reference, written from the schema: `python -m neighborwood.config.reference`."""

import json
import re
from typing import Any

from neighborwood.config.root import Config

type Schema = dict[str, Any]

INTRODUCTION = """\
# Config reference

<!-- Generated from the schema by `python -m neighborwood.config.reference > docs/config.md`. -->

Every key that a config may hold; any other is refused. [Field data](field-data.md) and
[first records](records.md) show the keys at work. A single value will do wherever a list is taken.
"""
TITLES = {
    "Config": "Top level",
    "StemMapEntry": "Stem map entry",
    "RecordsDatasetEntry": "First records entry",
    "Source": "File",
}
WORDS = {
    "string": "text",
    "number": "number",
    "integer": "whole number",
    "boolean": "`true`, `false`",
    "null": "",
}
LIMITS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def _title(name: str) -> str:
    """Two classes of one name come with their modules, as in a__b__records__StatusCodes."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", "_".join(name.split("__")[-2:]))
    return TITLES.get(name, words.capitalize())


class _Reference:
    def __init__(self) -> None:
        root = Config.model_json_schema()
        self.definitions = root["$defs"] | {"Config": root}
        self.sections = ["Config"]
        """Grows as mappings are first mentioned."""

    def kind(self, schema: Schema) -> str:
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            if "properties" not in self.definitions[name]:
                return self.kind(self.definitions[name])
            if name not in self.sections:
                self.sections.append(name)
            return f"[{_title(name).lower()}](#{_title(name).lower().replace(' ', '-')})"
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return " or ".join(dict.fromkeys(filter(None, map(self.kind, choices))))
        if "enum" in schema or "const" in schema:
            return ", ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
        if "prefixItems" in schema:
            return f"[{', '.join(map(self.kind, schema['prefixItems']))}]"
        if schema["type"] == "array":
            item = self.kind(schema["items"])
            return f"list of ({item})" if " or " in item else f"list of {item}"
        if schema["type"] == "object":
            values = [
                *schema.get("patternProperties", {}).values(),
                schema.get("additionalProperties", {}),
            ]
            return f"names, each with {self.kind(values[0])}"
        limits = [f"{sign} {schema[key]:,}" for key, sign in LIMITS.items() if key in schema]
        return " ".join([WORDS[schema["type"]], ", ".join(limits)]).strip()

    def section(self, name: str) -> str:
        schema = self.definitions[name]
        lines = [f"## {_title(name)}", ""]
        if "description" in schema:
            lines += [_one_line(schema["description"]), ""]
        lines += ["| key | takes | default | meaning |", "| --- | --- | --- | --- |"]
        for key, part in schema["properties"].items():
            default = "**required**" if key in schema.get("required", ()) else _default(part)
            cells = [f"`{key}`", self.kind(part), default, _one_line(part["description"])]
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _default(schema: Schema) -> str:
    value = schema.get("default")
    if value is None or value == [] or isinstance(value, dict):
        return ""
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return f"`{json.dumps(value).replace('"', '')}`"


def config_reference() -> str:
    reference = _Reference()
    return "\n".join([INTRODUCTION, *map(reference.section, reference.sections)])


if __name__ == "__main__":
    print(config_reference(), end="")
