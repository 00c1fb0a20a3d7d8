"""Chomp on a partial order."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._arguments import Options, call, is_sequence
from ._errors import InvalidError

if TYPE_CHECKING:
    from typing_extensions import Unpack


def poset(
    spec: str | None = None,
    *,
    graph: Iterable[Any] | None = None,
    order: Iterable[Any] | None = None,
    after: str | Iterable[Any] = (),
    grundy: bool = False,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Solve Chomp on a partial order, as `chomptab poset --json` does.

    In place of a spec, `graph` or `order` takes a list of pairs and lone names, or a NetworkX
    graph. `after` is a list of cells to bite first.

    >>> chomptab.poset("4x4x4")["winning_moves"]
    ['3,4,4', '4,3,4', '4,4,3']
    >>> chomptab.poset(graph=[(1, 2), (2, 3), (3, 1)], after=[(3, 2)], grundy=True)["grundy"]
    1
    """
    if [spec is None, graph is None, order is None].count(False) != 1:
        raise InvalidError("give one of a spec, graph= and order=")
    if not isinstance(spec, str | None):
        raise InvalidError("a spec is text, such as '4x4x4'; give pairs as graph= or order=")
    pairs = order if graph is None else graph
    lines = None if pairs is None else _lines(pairs)
    names = {name for line in lines or () for name in line}
    cells = [after] if isinstance(after, str) else list(after)
    bites = [_cell(cell, names) for cell in cells]
    kind = spec if spec is not None else "order" if graph is None else "graph"
    return dict(json.loads(call(options).poset(kind, lines, bites, grundy)))


def _lines(pairs: Any) -> list[list[str]]:
    if isinstance(pairs, str) or hasattr(pairs, "columns"):
        raise InvalidError("pairs are a list; for a file, write a spec such as 'graph:FILE'")
    if hasattr(pairs, "nodes") and hasattr(pairs, "edges"):
        pairs = [*([node] for node in pairs.nodes), *pairs.edges()]
    lines = [list(line) if is_sequence(line) else [line] for line in pairs]
    named: dict[str, Any] = {}
    for name in (name for line in lines for name in line):
        if named.setdefault(str(name), name) != name:
            raise InvalidError(f"{named[str(name)]!r} and {name!r} would have the same name")
    return [[str(name) for name in line] for line in lines]


def _cell(cell: Any, names: set[str]) -> str:
    if str(cell) in names or not (is_sequence(cell) or isinstance(cell, set | frozenset)):
        return str(cell)
    return " ".join(f'"{part}"' if " " in str(part) else str(part) for part in cell)
