"""Writes the page's files and the example instances as the C table that assets.h declares."""

import argparse
import hashlib
import json
from pathlib import Path

CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
BYTES_PER_LINE = 32


def examples_document(files: list[Path]) -> bytes:
    """One object that maps each example's name to its instance."""
    examples = {file.stem: json.loads(file.read_bytes()) for file in files}
    return json.dumps(examples, separators=(",", ":")).encode()


def c_array(name: str, content: bytes) -> str:
    lines = (
        ",".join(map(str, content[start : start + BYTES_PER_LINE]))
        for start in range(0, len(content), BYTES_PER_LINE)
    )
    return f"static const unsigned char {name}[] = {{\n" + ",\n".join(lines) + "};\n"


def c_source(assets: dict[str, bytes]) -> str:
    arrays, rows = [], []
    for index, (name, content) in enumerate(assets.items()):
        array = f"asset_{index}"
        path = "/" if name == "index.html" else f"/assets/{name}"
        etag = f'"{hashlib.sha256(content).hexdigest()[:20]}"'
        strings = ", ".join(map(json.dumps, (path, CONTENT_TYPES[Path(name).suffix], etag)))
        arrays.append(c_array(array, content))
        rows.append(f"    {{{strings}, {array}, sizeof {array}}},\n")
    return (
        '#include "web/assets.h"\n'
        + "".join(arrays)
        + f"const struct web_asset web_assets[] = {{\n{''.join(rows)}}};\n"
        + f"const size_t web_asset_count = {len(rows)};\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("page", "examples", "output", "depfile"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()

    page = sorted(file for file in arguments.page.iterdir() if file.suffix in CONTENT_TYPES)
    examples = sorted(arguments.examples.glob("*.json"))
    assets = {file.name: file.read_bytes() for file in page}
    assets["examples.json"] = examples_document(examples)
    arguments.output.write_text(c_source(assets), encoding="utf-8")

    # Naming the folders too makes a new or removed file rebuild the table.
    inputs = [arguments.page, arguments.examples, *page, *examples]
    escaped = " ".join(str(path).replace(" ", "\\ ") for path in inputs)
    arguments.depfile.write_text(f"{arguments.output}: {escaped}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
