"""Chomp on a partial order."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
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
    after: str | int | Iterable[Any] = (),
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
    lines = None if pairs is None else _lines(pairs, graph is not None)
    names = {name for line in lines or () for name in line}
    cells = [after] if isinstance(after, str | int) else list(after)
    bites = [_cell(cell, names) for cell in cells]
    kind = spec if spec is not None else "order" if graph is None else "graph"
    return dict(json.loads(call(options).poset(kind, lines, bites, grundy)))


def _lines(pairs: Any, is_graph: bool) -> list[list[str]]:
    if hasattr(pairs, "nodes") and hasattr(pairs, "edges"):
        if not (is_graph or pairs.is_directed()):
            raise InvalidError("an order needs a directed graph")
        pairs = [*([node] for node in pairs.nodes), *pairs.edges()]
    elif hasattr(pairs, "data") and callable(pairs):
        # NetworkX's view of the edges is a mapping too.
        pairs = pairs()
    elif isinstance(pairs, str | Mapping) or hasattr(pairs, "columns"):
        raise InvalidError("give a list of pairs; or for a file, a spec such as 'graph:FILE'")
    lines = [_line(line, is_graph) for line in pairs]
    named: dict[str, Any] = {}
    for name in (name for line in lines for name in line):
        if named.setdefault(str(name), name) != name:
            raise InvalidError(f"{named[str(name)]!r} and {name!r} would have the same name")
    return [[str(name) for name in line] for line in lines]


def _line(line: Any, is_graph: bool) -> list[Any]:
    if is_sequence(line):
        return list(line)
    if isinstance(line, set | frozenset) and is_graph:
        return sorted(line, key=str)
    if isinstance(line, set | frozenset) or any(mark in str(line) for mark in " ,"):
        raise InvalidError(f"write {line!r} as a tuple: a pair, or one name alone")
    return [line]


def _cell(cell: Any, names: set[str]) -> str:
    if str(cell) in names or not (is_sequence(cell) or isinstance(cell, set | frozenset)):
        return str(cell)
    return " ".join(f'"{part}"' if " " in str(part) else str(part) for part in cell)
