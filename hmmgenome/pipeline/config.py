"""The workflow's configuration as `hmmgenome run` is given it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import yaml

from hmmgenome.core.errors import DataError
from hmmgenome.formats.text import open_text
from hmmgenome.pipeline.settings import Settings


def gather_config(configfile: Path | None, entries: Iterable[str]) -> Settings:
    """Return a file's settings, overridden by entries such as `genes.table=4`."""
    config = _read_yaml(configfile) if configfile else {}
    for entry in entries:
        key, _, text = entry.partition("=")
        *sections, option = key.split(".")
        place = config
        for section in sections:
            place[section] = place[section] if isinstance(place.get(section), dict) else {}
            place = place[section]
        place[option] = text
        with suppress(yaml.YAMLError):
            place[option] = yaml.load(text, yaml.BaseLoader)
    return config


def _read_yaml(path: Path) -> Settings:
    with open_text(path) as handle:
        try:
            config = yaml.safe_load(handle) or {}
        except yaml.YAMLError as error:
            raise DataError(f"this is not valid YAML: {error}") from None
        if not isinstance(config, dict):
            raise DataError("expected lines of the form 'key: value'")
        return config
