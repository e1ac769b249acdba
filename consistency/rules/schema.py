"""The shape of rules.yaml, as a JSON Schema. The loader validates against this very object."""

from typing import Any
from unicodedata import normalize

from consistency.errors import did_you_mean
from consistency.findings import Severity
from consistency.rules.document import Node
from consistency.rules.model import DEFAULT_SEVERITIES

Schema = dict[str, Any]


def _text(description: str) -> Schema:
    return {"type": "string", "minLength": 1, "description": description}


def _list(description: str, items: Schema, least: int = 0) -> Schema:
    return {"type": "array", "description": description, "items": items, "minItems": least}


def _mapping(description: str, properties: dict[str, Schema], *required: str) -> Schema:
    return {
        "type": "object",
        "description": description,
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


_SEVERITY: Schema = {"enum": [severity.value for severity in reversed(Severity)]}
_PATH = _text("A path from the repository's root. It may hold `*`, `**`, `{name}` and a final `::Class.method`.")
_GLOB = _text("A glob from the repository's root.")
_FILES = _list("The files to check.", _GLOB, 1)
_FUNCTIONS = _list("Functions, by name or glob.", _text("A function's name, or a glob."), 1)
_MEMBER_WITH_COMPANIONS = _mapping(
    "A member with companion files.",
    {"path": _PATH, "with": _list("Files whose code counts as this member's.", _GLOB)},
    "path",
)
_REQUIREMENT = _mapping(
    "Holds for every member that has the function.",
    {"guard": _text("The flag that a guard must read."), "sets": _text("The flag that must be set."), "in": _FUNCTIONS},
    "in",
) | {"oneOf": [{"required": ["guard"]}, {"required": ["sets"]}]}
_GROUP = _mapping(
    "Files that must change together.",
    {
        "name": _text("Identifies the group."),
        "title": _text("Heads the warning."),
        "why": _text("Tells a contributor why these files must agree."),
        "files": _list("The members.", {"anyOf": [_PATH, _MEMBER_WITH_COMPANIONS]}, 1),
        "exclude": _list("Files that the patterns in `files` and `with` skip.", _GLOB),
        "leader": _text("The entry of `files` whose changes bind the others, but not the reverse."),
        "checks": _mapping("Severities that differ from the defaults.", dict.fromkeys(DEFAULT_SEVERITIES, _SEVERITY)),
        "aliases": _list("Names that mean the same.", _list("Names of one thing.", _text("A name."), 2)),
        "ignore": _FUNCTIONS | {"minItems": 0},
        "require": _list("Guards and flags that every member must have.", _REQUIREMENT),
    },
    "name",
    "files",
)

SCHEMA: Schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | _mapping(
    "Rules for consistency.",
    {
        "version": {"enum": [1], "description": "The version of this format."},
        "groups": _list("Groups of sibling files.", _GROUP),
        "docstrings": _mapping(
            "Checks docstrings against their code.",
            {
                "files": _FILES,
                "external": _list("Names that other software reads.", _text("A name, or a glob.")),
                "severity": _SEVERITY,
            },
            "files",
        ),
        "lifecycle": _mapping(
            "Checks state flags in files besides the members of groups.",
            {"files": _FILES, "severity": _SEVERITY},
            "files",
        ),
    },
    "version",
)

_KINDS = {"string": (str, "text"), "array": (list, "a list"), "object": (dict, "a mapping of keys to values")}


def validate(node: Node, schema: Schema, name: str, mistakes: list[tuple[int, str]]) -> Node | None:
    """The valid part of `node`, so that later stages can find their mistakes in the same run."""

    def reject(message: str) -> None:
        mistakes.append((node.line, message))

    value = node.value
    if "anyOf" in schema:
        fitting = (option for option in schema["anyOf"] if isinstance(value, _KINDS[option["type"]][0]))
        schema = next(fitting, schema["anyOf"][0])
    if "enum" in schema:
        choices = list(map(str, schema["enum"]))
        if value in choices:
            return node
        hint = did_you_mean(_folded(value), choices) if isinstance(value, str) else ""
        reject(f"{name} must be {' or '.join(f'`{choice}`' for choice in choices)}.{hint}")
        return None
    kind, wording = _KINDS[schema["type"]]
    if not isinstance(value, kind) or value == "":
        brackets = f" Write `[{value}]`." if kind is list and isinstance(value, str) else ""
        reject(f"{name} must be {wording}{', and is empty' if value in (None, '') else ''}.{brackets}")
        return None
    if isinstance(value, list):
        if len(value) < schema["minItems"]:
            reject(f"{name} needs at least {schema['minItems']} {'entries' if schema['minItems'] > 1 else 'entry'}.")
        items = (validate(item, schema["items"], f"An entry of {name}", mistakes) for item in value)
        return node._replace(value=[item for item in items if item])
    if isinstance(value, dict):
        return node._replace(value=_validate_keys(value, node.line, schema, name, mistakes))
    return node


def _validate_keys(
    mapping: dict[str, Node], line: int, schema: Schema, name: str, mistakes: list[tuple[int, str]]
) -> dict[str, Node]:
    known = schema["properties"]
    valid, hints = {}, ""
    for key, child in mapping.items():
        if key not in known:
            hint = did_you_mean(_folded(key), known) or f" The keys here are {', '.join(known)}."
            hints += hint
            mistakes.append((child.line, f"Unknown key `{key}`.{hint}"))
        elif checked := validate(child, known[key], f"`{key}`", mistakes):
            valid[key] = checked
    for key in schema["required"]:
        if key not in mapping and f"`{key}`" not in hints:
            mistakes.append((line, f"{name} lacks `{key}`." + " Add `version: 1`." * (key == "version")))
    choices = [option["required"][0] for option in schema.get("oneOf", ())]
    if choices and sum(key in mapping for key in choices) != 1:
        mistakes.append((line, f"{name} needs exactly one of {' and '.join(f'`{key}`' for key in choices)}."))
    return valid


def _folded(word: str) -> str:
    """For a hint, where it was typed in capitals or in full-width letters."""
    return normalize("NFKC", word).lower()
