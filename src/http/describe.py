"""Turns api/openapi.yaml into one self-contained JSON document, as C source.

usage: describe.py OPENAPI_YAML VERSION OUTPUT_C
"""

import json
import sys
from pathlib import Path
from typing import Any

import yaml


def load(path: Path) -> dict[str, Any]:
    """The description, with the instance's schema file folded into its components."""
    description: dict[str, Any] = yaml.safe_load(path.read_text(encoding="utf-8"))
    schemas = description["components"]["schemas"]
    schema_file = path.parent / schemas["Instance"]["$ref"]
    instance = json.loads(schema_file.read_text(encoding="utf-8"))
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
