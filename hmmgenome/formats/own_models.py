"""Users' own models as short YAML files.

They are read as a tree of text nodes. That keeps each value's line for messages, and keeps YAML
from turning a state named `no` or `1` into something else.
"""

import math
import os
import zipfile
from collections.abc import Callable, Collection, Mapping
from itertools import product
from typing import TypeVar

import numpy as np
import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.custom.model import BASES, MAX_ORDER, CustomModel, base_emissions
from hmmgenome.formats.models import read_model
from hmmgenome.formats.text import PathLike, open_text
from hmmgenome.hmm import HMM
from hmmgenome.hmm.model import check_size
from hmmgenome.hmm.naming import unknown_name

MAX_CHARACTERS = 4_000_000
MAX_CONTEXTS = 1 << 19
"""States times the contexts of each."""

_REQUIRED = ("states", "transitions", "emissions")
_SECTIONS = (*_REQUIRED, "start", "final", "labels", "types", "order")
_ROUNDING = 0.011  # Enough for thirds written with two digits.
_BASES = {base: number for number, base in enumerate(BASES)}

Model = TypeVar("Model")


def read_own_model(path: PathLike, **others: Callable[[Data], Model]) -> CustomModel | Model:
    """Load a user's model, as written or as trained, or a model file of one of the other kinds."""
    if os.path.isfile(path) and (os.fspath(path).endswith(".model") or zipfile.is_zipfile(path)):
        builders: dict[str, Callable[[Data], CustomModel | Model]] = {**others}
        return read_model(path, custom=CustomModel.from_data, **builders).model
    with open_text(path) as handle:
        return parse_model(handle.read(MAX_CHARACTERS + 1))


def parse_model(text: str) -> CustomModel:
    sections = _entries(_compose(text), _SECTIONS, "section")
    for name in _REQUIRED:
        if name not in sections:
            raise DataError(f"the section {name!r} is missing")
    states = _states(sections["states"])
    labels = _entries(sections.get("labels"), states, "state")
    start, final = np.full(len(states), 1 / len(states)), None
    if "start" in sections:
        start = _distribution(sections["start"], states, "state", "the start probabilities")
    if "final" in sections:
        final = [_one_of(node, states, "state") for node in _items(sections["final"])]
    transitions = [
        _distribution(node, states, "state", f"the transitions of {state!r}")
        for state, node in _for_each_state(sections["transitions"], states, "transitions").items()
    ]
    emissions = _for_each_state(sections["emissions"], states, "emissions")
    hmm = HMM(
        start,
        transitions,
        base_emissions(_emissions(emissions, sections.get("order"))),
        list(states),
        final,
        [_word(labels[state]) if state in labels else state for state in states],
    )
    types = _entries(sections.get("types"), hmm.label_names, "label")
    return CustomModel(hmm, {label: _word(node) for label, node in types.items()})


def format_model(model: CustomModel) -> str:
    """Return the text that `parse_model` reads, with six significant digits."""

    def row(names: Collection[str], values: np.ndarray) -> dict[str, float]:
        return {name: float(f"{p:.6g}") for name, p in zip(names, values, strict=True) if p}

    def by_context(table: np.ndarray) -> object:
        rows = [row(BASES, values) for values in table.reshape(-1, len(BASES))]
        return dict(zip(contexts, rows, strict=True)) if len(rows) > 1 else rows[0]

    hmm, states = model.hmm, model.hmm.states
    contexts = ["".join(bases) for bases in product(BASES, repeat=model.emissions.order)]
    sections = {
        "states": list(states),
        "labels": {a: b for a, b in zip(states, hmm.labels, strict=True) if a != b},
        "types": dict(model.types),
        "start": row(states, hmm.start),
        "final": list(hmm.final) if hmm.final != states else [],
        "transitions": {s: row(states, p) for s, p in zip(states, hmm.transitions, strict=True)},
        "emissions": dict(zip(states, map(by_context, model.emissions.probabilities), strict=True)),
    }
    given = {name: section for name, section in sections.items() if section}
    text = yaml.safe_dump(given, default_flow_style=None, sort_keys=False, allow_unicode=True)
    if len(text) > MAX_CHARACTERS:
        raise DataError("the model is too large for a YAML file; write a .model file")
    return text


def _compose(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        raise DataError(f"a model's text may have at most {MAX_CHARACTERS:,} characters")
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise DataError(f"{place}this is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise DataError(f"this is not valid YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise DataError("this is nested too deeply to be a model") from None
    if not isinstance(root, MappingNode):
        raise DataError(f"this is not a model: that has the sections {', '.join(_REQUIRED)}")
    return root


def _fault(node: Node, cause: object) -> DataError:
    return DataError(f"line {node.start_mark.line + 1}: {cause}")


def _word(node: Node) -> str:
    if not isinstance(node, ScalarNode) or not node.value or not node.value.isprintable():
        raise _fault(node, "expected a single name or number")
    return node.value


def _one_of(node: Node, known: Collection[str], kind: str) -> str:
    if _word(node) not in known:
        raise _fault(node, unknown_name(kind, node.value, list(known)))
    return node.value


def _items(node: Node) -> list[Node]:
    if isinstance(node, MappingNode) or not node.value or "," in node.value:
        raise _fault(node, "expected a list of states, such as [one, two]")
    return node.value if isinstance(node, SequenceNode) else [node]


def _entries(node: Node | None, known: Collection[str] | None, kind: str) -> dict[str, Node]:
    if node is not None and not isinstance(node, MappingNode):
        raise _fault(node, f"expected entries of the form '{kind}: ...'")
    entries = {}
    for key, value in [] if node is None else node.value:
        if not value.value and isinstance(value, ScalarNode):
            hint = "put a space after each colon, and write decimals with a point"
            raise _fault(key, f"{_word(key)!r} has no value; {hint}")
        name = _word(key) if known is None else _one_of(key, known, kind)
        if name in entries:
            raise _fault(key, f"the {kind} {name!r} is given twice")
        entries[name] = value
    return entries


def _states(node: Node) -> dict[str, int]:
    states: dict[str, int] = {}
    check_size(len(_items(node)))
    for item in _items(node):
        if _word(item) in states:
            raise _fault(item, f"the state {item.value!r} is listed twice")
        states[item.value] = len(states)
    return states


def _for_each_state(node: Node, states: Collection[str], what: str) -> dict[str, Node]:
    entries = _entries(node, states, "state")
    for state in states:
        if state not in entries:
            raise _fault(node, f"the state {state!r} has no {what}")
    return {state: entries[state] for state in states}


def _distribution(node: Node, outcomes: Mapping[str, int], kind: str, what: str) -> np.ndarray:
    """Read {outcome: probability}, where those left out are 0, or a list of all in order."""
    row = np.zeros(len(outcomes))
    if isinstance(node, SequenceNode):
        if len(node.value) != len(row):
            raise _fault(node, f"{what} are {len(node.value)} numbers, for {len(row)} {kind}s")
        row[:] = [_probability(item) for item in node.value]
    else:
        for name, item in _entries(node, outcomes, kind).items():
            row[outcomes[name]] = _probability(item)
    if abs(row.sum() - 1) > _ROUNDING:
        raise _fault(node, f"{what} sum to {row.sum():g}, not 1")
    return row / row.sum()


def _probability(node: Node) -> float:
    word = _word(node)
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise _fault(node, f"{word!r} is not a probability: a number from 0 to 1, such as 0.25")
    return value


def _emissions(nodes: Mapping[str, Node], order_node: Node | None) -> np.ndarray:
    """Return states x contexts x bases. A short context serves the longer ones that end in it."""
    given, rows = {}, 0
    for state, node in nodes.items():
        given[state] = _contexts(node)
        rows += len(given[state])
        _check_contexts(rows)
    order = max(len(context) for contexts in given.values() for context in contexts)
    if order_node is not None:
        if _word(order_node) not in map(str, range(order, MAX_ORDER + 1)):
            raise _fault(
                order_node, f"the order must be a whole number from {order} to {MAX_ORDER}"
            )
        order = int(order_node.value)
    _check_contexts(len(nodes) * len(BASES) ** order)
    tables = np.zeros((len(nodes), *[len(BASES)] * (order + 1)))
    for table, (state, contexts) in zip(tables, given.items(), strict=True):
        for context in sorted(contexts, key=len):
            what = f"the emissions of {state!r}" + (f" after {context}" if context else "")
            place = (..., *map(BASES.index, context), slice(None))
            table[place] = _distribution(contexts[context], _BASES, "base", what)
        if not table.sum(axis=-1).all():
            missing = "".join(BASES[base] for base in np.argwhere(table.sum(axis=-1) == 0)[0])
            raise _fault(nodes[state], f"the state {state!r} has no emissions after {missing}")
    return tables.reshape(len(nodes), -1, len(BASES))


def _check_contexts(count: int) -> None:
    if count > MAX_CONTEXTS:
        raise DataError(f"the number of states times 4^order may be at most {MAX_CONTEXTS:,}")


def _contexts(node: Node) -> dict[str, Node]:
    """Return a state's distribution for each context; a plain one has the empty context."""
    if not isinstance(node, MappingNode) or all(isinstance(v, ScalarNode) for _, v in node.value):
        return {"": node}
    contexts = _entries(node, None, "context")
    for key, _ in node.value:
        if len(key.value) > MAX_ORDER or set(key.value) - set(BASES):
            raise _fault(key, f"a context is 1 to {MAX_ORDER} of {BASES}, not {key.value!r}")
    return contexts
