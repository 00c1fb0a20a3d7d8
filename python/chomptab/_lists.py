"""Python's lists and frames as CSV whose every column is named, so that nothing is guessed."""

from __future__ import annotations

import csv
import numbers
from typing import Any

from ._arguments import is_position, is_sequence, text


def of_pandas(frame: Any, *, has_header: bool) -> bytes:
    """pandas' own stream needs pyarrow."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(level=named) if named else frame
    # A narrow float prints as the shortest digits that round to it, which may be another number.
    frame = frame.astype(
        {name: "float64" for name, kind in frame.dtypes.items() if kind.kind == "f"}
    )
    frame = frame.rename(columns=lambda x: f"row{x}" if isinstance(x, numbers.Integral) else x)
    return str(frame.to_csv(index=False, header=has_header, quoting=csv.QUOTE_NONNUMERIC)).encode()


def of_positions(positions: list[Any], *, has_header: bool) -> bytes:
    """Each is some lengths, perhaps beside a label. A list of text is the lines of a file."""
    if all(isinstance(position, str) for position in positions):
        return "\n".join(positions).encode()
    lines = [_line(position) for position in positions]
    if not has_header:
        return "\n".join(",".join(line) for line in lines).encode()
    header = "position,outcome" if any(len(line) > 1 for line in lines) else "position,_"
    quoted = (",".join('"' + cell.replace('"', '""') + '"' for cell in line) for line in lines)
    return "\n".join([header, *quoted]).encode()


def _line(position: Any) -> list[str]:
    """A position's lengths, and then any label."""
    if not is_sequence(position):
        return [text(position)]
    parts = list(position)
    labels = [part for part in parts if isinstance(part, str) and part[:1].isalpha()]
    lengths = [part for part in parts if not (isinstance(part, str) and part in labels)]
    is_nested = len(lengths) == 1 and is_position(lengths[0])
    return [text(lengths[0] if is_nested else lengths), *labels]
