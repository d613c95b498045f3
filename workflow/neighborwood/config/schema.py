"""The config's JSON Schema, by which editors complete and check it.

python -m neighborwood.config.schema > workflow/schemas/config.schema.json
"""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from neighborwood.config.root import Config

_PLAIN = {"type": ["string", "number"]}


class _AsTyped(GenerateJsonSchema):
    """Allows the shorthands that validators expand: a value for a list, a path for a file."""

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        expanded = self.generate_inner(schema["schema"])
        if expanded.get("type") == "array":
            return {"anyOf": [expanded, expanded["items"]]}
        if schema["function"]["function"].__name__ in ("_as_text", "_as_condition"):
            return {"anyOf": [expanded, _PLAIN, {"type": "array", "items": _PLAIN}]}
        return expanded

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def editor_schema() -> str:
    schema = Config.model_json_schema(schema_generator=_AsTyped)
    schema["$defs"]["Source"]["type"] = ["object", "string"]
    # A file may hold only the changes to an entry of another.
    for definition in schema["$defs"].values():
        definition.pop("required", None)
    return json.dumps(schema, indent=1, ensure_ascii=False)


if __name__ == "__main__":
    print(editor_schema())
