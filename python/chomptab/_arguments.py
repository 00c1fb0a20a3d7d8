"""Python's values as the native module takes them."""

from __future__ import annotations

import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypedDict, Union

from . import _native, _progress
from ._errors import InvalidError

File = Union[str, "os.PathLike[str]"]
#: Row lengths, longest first: a tuple, a list, a NumPy row, or text such as "10,7,5,2" or "4x9".
Position = str | Iterable[Any]
Board = Position | int
#: Such as "a=10..20,d=0"; or several, all of which must hold.
Where = str | Sequence[str] | None
Moves = Callable[[tuple[int, ...]], Iterable[Iterable[int]]]


class Options(TypedDict, total=False):
    """The keywords that every function takes: the common options of the command line."""

    game: str | Moves | None
    misere: bool
    threads: int | None
    engine: str | None
    kernel: str
    ignore_limits: bool
    partial: bool
    checkpoint: File | None
    checkpoint_every: float | None
    #: True shows no progress, and False always does. By default a terminal or notebook has it.
    quiet: bool | None


DEFAULTS: Options = {
    "game": None,
    "misere": False,
    "threads": None,
    "engine": None,
    "kernel": "auto",
    "ignore_limits": False,
    "partial": False,
    "checkpoint": None,
    "checkpoint_every": None,
    "quiet": None,
}


def call(options: Options, *, has_checkpoints: bool = False) -> _native.Call:
    for unknown in options.keys() - DEFAULTS.keys():
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    if callable(options.get("game")):
        raise InvalidError("a function can be the game only of positions, values and count")
    if options.get("checkpoint") is not None and not has_checkpoints:
        raise InvalidError("only count, layers, openings and solve have checkpoints")
    quiet = options.get("quiet")
    shows = _progress.is_watched() if quiet is None else not quiet
    return _native.Call({**DEFAULTS, **options}, _progress.Bar if shows else None)


def text(lengths: Board) -> str:
    """A board or a position as it would be typed, so that the library's parser judges it."""
    if isinstance(lengths, str | numbers.Number):
        return str(lengths)
    if isinstance(lengths, Iterable) and not isinstance(lengths, bytes | set | frozenset | dict):
        return ",".join(map(str, lengths))
    raise TypeError(f"row lengths are a tuple, a list, a NumPy row or text, not {lengths!r}")


def board(lengths: Board) -> str:
    """As `text`, but (5,) is one row of 5, where a bare 5 has the game's usual rows."""
    typed = text(lengths)
    return typed if isinstance(lengths, str | numbers.Number) or "," in typed else f"1x{typed}"


def conditions(where: Where) -> list[str]:
    return [where] if isinstance(where, str) else list(where or ())


def listing(moves: Moves) -> Callable[[list[int]], list[list[int]]]:
    """Makes whole lists of a game's moves, which the native module cannot hold negative."""

    def listed(position: list[int]) -> list[list[int]]:
        all_moves = [list(to) for to in moves(tuple(position))]
        for to in all_moves:
            if min(to, default=0) < 0:
                raise InvalidError(f"the move from {text(position)} to {text(to)} is below zero")
        return all_moves

    return listed
