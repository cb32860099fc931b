"""Patterns of labels, such as `background (island|shore)+ background?`.

A pattern becomes a Glushkov automaton: one item for each written label, and the items that may
follow it. Having no silent states, that maps directly onto an HMM.
"""

import re
from itertools import chain
from typing import NamedTuple

from hmmgenome.core.errors import DataError

MAX_NESTING = 50
MAX_ITEMS = 10_000
MAX_LINKS = 1_000_000

_TOKEN = re.compile(r'"[^"]+"|[^\s()|?*+{}"]+|\{[^{}]*\}|\S')
_COUNT = re.compile(r"\{\s*([0-9]{1,9})\s*(,\s*([0-9]{1,9})?\s*)?\}")
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


class Branch(NamedTuple):
    """One alternative of a choice. `number` tells apart those that are spelt alike."""

    number: int
    text: str


class _Part(NamedTuple):
    """The items on which a part of the pattern can open and close, and whether it can be empty."""

    first: list[int]
    last: list[int]
    optional: bool


class Pattern:
    """Labels in order, with `|` between alternatives, `( )` to group, and `? * + {n} {m,n} {m,}`
    after a label or group to repeat it. Double quotes protect a label with such signs or spaces.

    Item i has the label `labels[i]`, lies inside `branches[i]` (outermost first), and may be
    followed by the items `follow[i]`.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.labels: list[str] = []
        self.branches: list[list[Branch]] = []
        self.follow: list[set[int]] = []
        self._tokens, self._at = list(_TOKEN.finditer(text)), 0
        self._links = self._choices = 0
        self.first, self.last, self.optional = self._choice(depth=0)
        if self._token:
            raise self._error(f"{self._token!r} is not expected")

    @property
    def _token(self) -> str:
        return self._tokens[self._at][0] if self._at < len(self._tokens) else ""

    @property
    def _column(self) -> int:
        return self._tokens[self._at].start() if self._token else len(self.text)

    def _error(self, cause: str) -> DataError:
        place = f"at character {self._column + 1}" if self._token else "at its end"
        return DataError(f"the pattern is wrong {place}: {cause}")

    def _choice(self, depth: int) -> _Part:
        parts, spans = [], []
        while True:
            column, item = self._column, len(self.labels)
            parts.append(self._series(depth))
            spans.append((slice(column, self._column), slice(item, len(self.labels))))
            if self._token != "|":
                break
            self._at += 1
        for columns, items in spans if len(parts) > 1 else ():
            branch = Branch(self._choices, " ".join(self.text[columns].split()))
            self._choices += 1
            for branches in self.branches[items]:
                branches.insert(0, branch)
        firsts, lasts, optional = zip(*parts, strict=True)
        return _Part([*chain(*firsts)], [*chain(*lasts)], any(optional))

    def _series(self, depth: int) -> _Part:
        part = self._repeat(depth)
        while self._token not in ("", "|", ")"):
            part = self._join(part, self._repeat(depth))
        return part

    def _repeat(self, depth: int) -> _Part:
        opening = self._at
        whole = copy = self._atom(depth)
        least, most = self._counts()
        closing, exits = self._at, []
        for made in range(1, most or least):
            if made >= least:
                exits += whole.last if not copy.optional else []
            self._at = opening  # Each copy has items of its own, so it is parsed again.
            copy = self._atom(depth)
            whole = self._join(whole, copy)
        if most is None:
            self._link(copy.last, copy.first)
        self._at = closing
        return _Part(whole.first, exits + whole.last, whole.optional or least == 0)

    def _counts(self) -> tuple[int, int | None]:
        least, most = _REPEATS.get(self._token, (1, 1))
        if self._token.startswith("{"):
            count = _COUNT.fullmatch(self._token)
            if count:
                least = int(count[1])
                most = int(count[3]) if count[3] else None if count[2] else least
            if not count or (most is not None and most < max(least, 1)):
                raise self._error("a count is written {n}, {m,n} or {m,}, with n at least m and 1")
        elif self._token not in _REPEATS:
            return least, most
        self._at += 1
        return least, most

    def _atom(self, depth: int) -> _Part:
        token = self._token
        if token == "(":
            if depth == MAX_NESTING:
                raise self._error(f"groups may be nested at most {MAX_NESTING} deep")
            self._at += 1
            part = self._choice(depth + 1)
            if self._token != ")":
                raise self._error("a ')' is missing")
        elif not token or token == '"' or token[0] in ")|?*+{}":
            raise self._error("a label or '(' is expected")
        elif len(self.labels) == MAX_ITEMS:
            raise self._error(f"with repeats written out, it has over {MAX_ITEMS:,} labels")
        else:
            part = _Part([len(self.labels)], [len(self.labels)], optional=False)
            self.labels.append(token.strip('"'))
            self.branches.append([])
            self.follow.append(set())
        self._at += 1
        return part

    def _join(self, left: _Part, right: _Part) -> _Part:
        self._link(left.last, right.first)
        return _Part(
            left.first + right.first if left.optional else left.first,
            left.last + right.last if right.optional else right.last,
            left.optional and right.optional,
        )

    def _link(self, before: list[int], after: list[int]) -> None:
        self._links += len(before) * len(after)
        if self._links > MAX_LINKS:
            raise self._error(f"its labels can follow each other in over {MAX_LINKS:,} ways")
        for item in before:
            self.follow[item].update(after)
