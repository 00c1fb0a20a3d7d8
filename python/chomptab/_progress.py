"""A progress bar of one line, which a terminal and a notebook can both redraw."""

import datetime
import sys

WIDTH = 24


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and not a log."""
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())


class Bar:
    def __init__(self) -> None:
        self._length = 0

    def show(self, done: float, positions: int, seconds_left: float | None) -> None:
        line = f"[{'#' * round(WIDTH * done):<{WIDTH}}] {done:4.0%}, {positions:,} positions"
        if seconds_left is not None:
            line += f", {datetime.timedelta(seconds=round(min(seconds_left, 1e12)))} left"
        self._draw(line)

    def clear(self) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        print(f"\r{line:<{self._length}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._length = len(line)
