"""A game that is a Python function, as the native module takes it."""

from __future__ import annotations

import random

from ._arguments import Moves, length, text
from ._errors import InvalidError

#: Every unsorted move is tested until so many have been; after that, one from some of the positions.
FIRST_TESTS = 500
LATER_SHARE = 0.05

Piles = tuple[int, ...]


class Listing:
    """Lists a position's moves with their piles sorted, as long as the game allows that."""

    def __init__(self, moves: Moves) -> None:
        self._moves = moves
        self._tested: set[Piles] = set()
        self._random = random.Random(0)

    def __call__(self, piles: list[int]) -> list[Piles]:
        position = tuple(piles)
        moves = self._from(position)
        ordered = [tuple(sorted(to, reverse=True)) for to in moves]
        for to in ordered:
            if to and to[-1] < 0:
                raise InvalidError(f"the move from {text(position)} to {text(to)} is below zero")
        unsorted = [pair for pair in zip(moves, ordered, strict=True) if pair[0] != pair[1]]
        if len(self._tested) >= FIRST_TESTS:
            is_due = unsorted and self._random.random() < LATER_SHARE
            unsorted = [self._random.choice(unsorted)] if is_due else []
        for to, in_order in unsorted:
            if to not in self._tested and len(to) == len(position):
                self._tested.add(to)
                self._expect_alike(position, to, in_order)
        return ordered

    def _from(self, position: Piles) -> list[Piles]:
        moves = (tuple(to) for to in self._moves(position))
        exact = (to if {*map(type, to)} <= {int} else tuple(map(length, to)) for to in moves)
        return [to + (0,) * (len(position) - len(to)) for to in exact]

    def _expect_alike(self, position: Piles, to: Piles, in_order: Piles) -> None:
        # A function that makes no sense of unsorted piles can only mean them to be sorted.
        try:
            as_given = {tuple(sorted(move)) for move in self._from(to)}
        except (AssertionError, LookupError, ValueError):
            return
        makes_sense = all(min(move) >= 0 for move in as_given)
        if makes_sense and as_given != {tuple(sorted(move)) for move in self._from(in_order)}:
            raise InvalidError(
                f"the move from {text(position)} to {text(to)} must be sorted to {text(in_order)}, "
                "which has other moves: the piles are not interchangeable. If they are meant to "
                "be, yield each move with its largest pile first"
            )
