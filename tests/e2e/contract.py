"""Checks a response against api/openapi.yaml."""

import json
import re
import runpy
from functools import cache
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
EVENT_SCHEMAS = {"state": "Job", "plan": "Result", "bound": "Bound"}


def load_description():
    return runpy.run_path(str(ROOT / "src/http/describe.py"))["load"](ROOT / "api/openapi.yaml")


def _follow(node, description):
    while "$ref" in node:
        path, node = node["$ref"], description
        for part in path.split("/")[1:]:
            node = node[part]
    return node


def _close(node, description):
    """Clients must allow new fields, but a field that we send and do not describe is a fault."""
    if isinstance(node, dict):
        for base in node.pop("allOf", []):
            base = _follow(base, description)
            node["properties"] = base["properties"] | node["properties"]
            node["required"] = base["required"] + node["required"]
        if "properties" in node:
            node["additionalProperties"] = False
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            _close(child, description)


@cache
def _description():
    description = load_description()
    for name, schema in description["components"]["schemas"].items():
        if name != "Instance":
            _close(schema, description)
    return description


@cache
def _validator(schema_text):
    """A new one would search the whole description again at its first reference."""
    whole = {"components": _description()["components"]} | json.loads(schema_text)
    return jsonschema.Draft202012Validator(whole)


def _validate(value, schema):
    _validator(json.dumps(schema)).validate(value)


def check_schema(value, name):
    _validate(value, {"$ref": f"#/components/schemas/{name}"})


def _operation(method, path):
    for template, item in _description()["paths"].items():
        if re.fullmatch(re.escape(template).replace(r"\{id\}", "[^/]+"), path):
            return item.get("get" if method == "HEAD" else method.lower())
    return None


def check_response(method, target, status, headers, body):
    path = target.partition("?")[0]
    assert headers["X-Request-Id"] or status == 408
    assert headers["X-Content-Type-Options"] == "nosniff"
    if path.startswith("/assets/") and status < 400:
        return
    operation = _operation(method, path)
    responses = operation["responses"] if operation else {}
    assert str(status) in responses or status >= 400, f"{method} {path} gave {status}"
    described = _follow(
        responses.get(str(status), {"$ref": "#/components/responses/Refused"}), _description()
    )
    for name in described.get("headers", {}):
        assert headers[name], f"{status} without {name}"
    if "content" not in described or method == "HEAD":
        assert not body
        return
    media_type = headers["Content-Type"].partition(";")[0]
    assert media_type in described["content"], f"{method} {path} gave {media_type}"
    if media_type.endswith("json"):
        value = json.loads(body)
        _validate(value, described["content"][media_type]["schema"])
        assert status < 400 or value["status"] == status
