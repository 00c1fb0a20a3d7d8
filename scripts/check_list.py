#!/usr/bin/env python3
"""Check from the rules that a CSV file has exactly the P-positions of Chomp inside a position."""

import sys


def inside(bounds: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Every position that fits inside these rows and has the poisoned square, in order."""
    positions: list[tuple[int, ...]] = [(length,) for length in range(1, bounds[0] + 1)]
    for bound in bounds[1:]:
        positions = [(*p, length) for p in positions for length in range(min(bound, p[-1]) + 1)]
    return positions


def moves(p: tuple[int, ...]) -> list[tuple[int, ...]]:
    """What each bite leaves. The square (0, 0) is poisoned."""
    squares = [(row, column) for row in range(len(p)) for column in range(p[row])]
    return [p[:row] + tuple(min(x, column) for x in p[row:]) for row, column in squares[1:]]


if len(sys.argv) != 3:
    sys.exit("usage: check_list.py FILE.csv POSITION, where POSITION is like 5,5,2,2")
board = tuple(map(int, sys.argv[2].split(",")))
with open(sys.argv[1], encoding="utf-8-sig") as file:
    lines = [line for line in file if line.strip() and not line.startswith("a")]
listed = {tuple(map(int, line.split(","))) for line in lines}
everything = inside(board)
if everything[-1] != board or len(listed) < len(lines) or not listed <= set(everything):
    sys.exit("wrong: a line is repeated, or is no position inside the board")
for position in everything:
    # By induction, a position is P exactly when it has no move to a listed one.
    if (position in listed) == any(to in listed for to in moves(position)):
        sys.exit(f"wrong: {position} is {'extra' if position in listed else 'missing'}")
print(f"right: {len(listed)} P-positions, and {sys.argv[2]} is {'P' if board in listed else 'N'}")
