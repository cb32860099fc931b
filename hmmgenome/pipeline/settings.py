"""Holding the workflow's configuration to its schema, with messages that say what to write."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from hmmgenome.core.errors import DataError
from hmmgenome.pipeline import WORKFLOW

Settings = dict[str, Any]


@cache
def schema() -> Settings:
    return yaml.safe_load((WORKFLOW / "schemas" / "config.schema.yaml").read_bytes())


def read_settings(config: Mapping[str, Any]) -> Settings:
    """Return the configuration with its defaults filled in and its input files found."""
    try:
        return conform(config, schema(), "", [Path(str(config.get("input_folder") or ""))])
    except DataError as error:
        raise DataError(f"config: {error}") from None


def conform(value: Any, rules: Settings, key: str, folders: list[Path]) -> Any:
    """Return `value` in the form that `rules` describe. Files are looked for in `folders`."""
    types = rules["type"]
    if "object" in types and isinstance(value, Mapping):
        return _conform_section(value, rules, key, folders)
    if types == "array":
        if isinstance(value, str) and "enum" in rules["items"]:
            value = value.replace(",", " ").split()
        elif isinstance(value, str) and not any(os.path.exists(f / value) for f in folders):
            value = [name.strip() for name in value.split(",") if name.strip()]
        items = value if isinstance(value, list | tuple) else [value]
        return [conform(item, rules["items"], key, folders) for item in items]
    # The command line and sample sheets give text for numbers, and numbers for a folder like 2027.
    if types == "string" and isinstance(value, int | float | Path):
        value = str(value)
    elif types != "string" and isinstance(value, str):
        with suppress(yaml.YAMLError):
            value = yaml.safe_load(value)
    if "enum" in rules and value not in rules["enum"]:
        raise DataError(f"{key}: {value!r} is not one of {', '.join(map(str, rules['enum']))}")
    for error in jsonschema.Draft202012Validator(rules).iter_errors(value):
        raise DataError(f"{key}: {error.message}")
    return _find(value, key, folders) if rules.get("format") == "input" else value


def unknown(what: str, word: str, known: Iterable[str]) -> DataError:
    """Return the error for a misspelt name, with the nearest valid one."""

    def likeness(name: str) -> float:
        spellings = name, name.rpartition(".")[2]
        return max(difflib.SequenceMatcher(None, word.lower(), s).ratio() for s in spellings)

    nearest = max(known, key=likeness)
    section, _, option = nearest.rpartition(".")
    advice = f"'{option}' in the section '{section}'" if section else f"'{nearest}'"
    return DataError(f"unknown {what} '{word}'; did you mean {advice}?")


def _conform_section(
    section: Mapping[str, Any], rules: Settings, place: str, folders: list[Path]
) -> Settings:
    known = rules.get("properties", {})
    prefix = f"{place}." if place else ""
    given = {str(key): value for key, value in section.items()}
    result = {}
    for key, value in (dict.fromkeys(known) | given).items():
        name = key.replace("-", "_") if known else key
        if not known and not re.fullmatch(r"\w[\w-]*", key):
            raise DataError(f"{place}: the label '{key}' may hold only letters, digits, _ and -")
        rule = known.get(name) or rules["additionalProperties"]
        if not rule:
            inner = [f"{k}.{option}" for k in known for option in known[k].get("properties", ())]
            error = unknown("key", key, [*known, *inner])
            raise DataError(f"{place}: {error}") if place else error
        if (value := rule.get("default") if value in (None, "") else value) is not None:
            result[name] = conform(value, rule, prefix + name, folders)
    if missing := [key for key in rules.get("required", ()) if key not in result]:
        raise DataError(f"{place}: '{missing[0]}' is required")
    return result


def _find(text: str, key: str, folders: list[Path]) -> Path:
    candidates = [folder / Path(text).expanduser() for folder in folders]
    for path in candidates:
        if path.is_file() or path.is_dir():
            return path.absolute() if str(path).startswith("-") else path  # Not an option.
        if path.exists():
            raise DataError(f"{key}: {path} is a pipe or a device, and jobs read it more than once")
    raise DataError(f"{key}: {candidates[0]} does not exist")
