import copy
import json
import re

import jsonschema
import pytest
from scratch import PROJECT

from consistency.rules.document import read_document
from consistency.rules.load import parse_rules
from consistency.rules.model import RulesError
from consistency.rules.schema import SCHEMA, validate

EVERYTHING = {
    "version": 1,
    "groups": [
        {
            "name": "twins",
            "title": "Twin",
            "why": "Because.",
            "files": ["a.py", {"path": "b.py", "with": ["c.py"]}],
            "exclude": ["d.py"],
            "leader": "a.py",
            "checks": {"code": "off"},
            "aliases": [["x", "y"]],
            "ignore": ["f"],
            "require": [{"guard": "ready", "in": ["f"]}, {"sets": "ready", "in": ["g"]}],
        }
    ],
    "docstrings": {"files": ["*.py"], "external": ["X"], "severity": "error"},
    "lifecycle": {"files": ["*.py"], "severity": "note"},
}
REMOVED = object()
REPLACEMENTS = [REMOVED, None, "", "text", "off", [], ["text"], [[]], {}, {"unknown": "text"}]


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def altered(path, replacement):
    holder = document = copy.deepcopy(EVERYTHING)
    for key in path[:-1]:
        holder = holder[key]
    if replacement is REMOVED:
        del holder[path[-1]]
    else:
        holder[path[-1]] = replacement
    return document


def keys_of(schema):
    for key, child in schema.get("properties", {}).items():
        yield key
        yield from keys_of(child)
    for child in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        yield from keys_of(child)


def test_the_schema_is_valid_and_both_accept_every_key():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    jsonschema.validate(EVERYTHING, SCHEMA)
    assert parse_rules(json.dumps(EVERYTHING).encode(), "rules.yaml").groups


def test_the_loader_and_jsonschema_agree_on_every_single_alteration():
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for path in places(EVERYTHING):
        for replacement in REPLACEMENTS:
            document, mistakes = altered(path, replacement), []
            validate(read_document(json.dumps(document).encode(), "rules.yaml", mistakes), SCHEMA, "It", mistakes)
            assert validator.is_valid(document) == (not mistakes), (path, replacement)


@pytest.mark.parametrize("replacement", REPLACEMENTS, ids=range(len(REPLACEMENTS)))
def test_no_alteration_crashes_the_loader(replacement):
    for path in places(EVERYTHING):
        try:
            assert parse_rules(json.dumps(altered(path, replacement)).encode(), "rules.yaml").path == "rules.yaml"
        except RulesError as error:
            assert error.mistakes


def test_the_manual_names_every_key_and_its_examples_load():
    page = (PROJECT / "docs/rules.md").read_text(encoding="utf-8")
    assert {key for key in keys_of(SCHEMA) if f"`{key}`" not in page} == set()
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        parse_rules((example if "version:" in example else f"version: 1\ngroups:\n{example}").encode(), "rules.md")
