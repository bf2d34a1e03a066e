"""Turns api/openapi.yaml into one self-contained JSON document, as C source.

usage: describe.py OPENAPI_YAML VERSION OUTPUT_C
"""

import json
import sys
from pathlib import Path
from typing import Any

import yaml

SCHEMAS = "#/components/schemas/"


def _hoisted_name(definition: str) -> str:
    return "Instance" + "".join(word[:1].upper() + word[1:] for word in definition.split("_"))


def _repoint(node: Any) -> Any:
    if isinstance(node, list):
        return [_repoint(item) for item in node]
    if not isinstance(node, dict):
        return node
    copy = {key: _repoint(value) for key, value in node.items()}
    if isinstance(node.get("$ref"), str):
        name, slash, rest = node["$ref"].removeprefix("#/$defs/").partition("/")
        copy["$ref"] = SCHEMAS + _hoisted_name(name) + slash + rest
    return copy


def load(path: Path) -> dict[str, Any]:
    """The description, with the instance's schema file folded into its components."""
    description: dict[str, Any] = yaml.safe_load(path.read_text(encoding="utf-8"))
    schemas = description["components"]["schemas"]
    schema_file = path.parent / schemas["Instance"]["$ref"]
    instance = _repoint(json.loads(schema_file.read_text(encoding="utf-8")))
    for name, definition in instance.pop("$defs", {}).items():
        schemas[_hoisted_name(name)] = definition
    schemas["Instance"] = {k: v for k, v in instance.items() if k not in ("$schema", "$id")}
    return description


def main(source: str, version: str, output: str) -> None:
    description = load(Path(source))
    description["info"]["version"] = version
    text = json.dumps(description, separators=(",", ":")).encode()
    rows = (",".join(map(str, text[i : i + 32])) for i in range(0, len(text), 32))
    Path(output).write_text(
        '#include "http/description.h"\n\n'
        "const char api_description[] = {\n" + ",\n".join(rows) + "};\n"
        "const size_t api_description_size = sizeof api_description;\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
