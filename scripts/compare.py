#!/usr/bin/env python3
"""Time chomptab on this machine, beside Garg's paper and any other solver.

Runs are interleaved, so that a busy spell slows all of them alike, and the medians are shown.
"""

from __future__ import annotations

import argparse
import json
import math
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# As reported in arXiv:2604.25952, on an Apple M4.
PAPER_N = 500
PAPER_SECONDS = 70 * 60
PAPER_MEMORY = "45 MB"
PAPER_POSITIONS = 4_316_097

# Small enough for the paper's method to take seconds.
SMALL_BOARDS = (60, 90, 120)


@dataclass
class Job:
    label: str
    command: list[str] | str
    seconds: list[float] = field(default_factory=list)
    output: str = ""

    def run(self) -> None:
        started = time.perf_counter()
        shell = isinstance(self.command, str)
        ran = subprocess.run(self.command, shell=shell, capture_output=True, check=False)
        self.seconds.append(time.perf_counter() - started)
        if ran.returncode != 0:
            sys.exit(f"{self.label} failed: {ran.stderr.decode(errors='replace').strip()}")
        self.output = ran.stdout.decode(errors="replace")

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def summary(self, key: str) -> str:
        """A figure from the summary that `chomptab solve` prints."""
        found = re.search(rf"^{key}: +([^(\n]+)", self.output, re.MULTILINE)
        return found.group(1).strip() if found else ""


def build() -> tuple[str, str]:
    """Build chomptab and the paper's method, and return their paths."""
    targets = ["--bin", "chomptab", "--example", "papers_method"]
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    built = subprocess.run(command + targets, cwd=ROOT, stdout=subprocess.PIPE, check=True)
    messages = (json.loads(line) for line in built.stdout.splitlines())
    paths = {m["target"]["name"]: m["executable"] for m in messages if m.get("executable")}
    return paths["chomptab"], paths["papers_method"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=PAPER_N, help="the board is 4 x N (default 500)")
    parser.add_argument("--runs", type=int, default=3, help="runs of each program (default 3)")
    parser.add_argument("--threads", type=int, help="chomptab's threads (default: every core)")
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="'COMMAND {n}'",
        help="also time this shell command, with {n} replaced by N; may be repeated",
    )
    arguments = parser.parse_args()
    if arguments.n < 1 or arguments.runs < 1:
        parser.error("-n and --runs must be at least 1")
    if any("{n}" not in peer for peer in arguments.peer):
        parser.error("a --peer command needs {n} where the board's length goes")
    return arguments


def check(jobs: dict[str, Job], small: list[tuple[Job, Job]], n: int) -> None:
    """Stop unless all of our own programs found the same positions."""
    counts = {int(jobs["count"].output)} | ({PAPER_POSITIONS} if n == PAPER_N else set())
    solves = [job for name, job in jobs.items() if name != "count"]
    counts |= {int(job.summary("positions").replace(",", "")) for job in solves}
    if len(counts) > 1 or any(plain.output != ours.output for plain, ours in small):
        sys.exit("the programs disagree on the number of P-positions")


def report(jobs: list[Job], small: list[tuple[Job, Job]], n: int) -> None:
    def line(label: str, seconds: float, memory: str = "", table: str = "") -> None:
        ratio = seconds / jobs[0].median
        print(f"{seconds:10.3f} {ratio:11,.2f} {memory:>10} {table:>10}  {label}")

    print(f"4x{n}: medians of {len(jobs[0].seconds)} runs; ratios are to the first line")
    print(f"{'seconds':>10} {'ratio':>11} {'memory':>10} {'table':>10}")
    for job in jobs:
        line(job.label, job.median, job.summary("peak memory"), job.summary("size"))
    if n == PAPER_N:
        line("the paper, as reported on an Apple M4", PAPER_SECONDS, PAPER_MEMORY)
    times = [plain.median for plain, _ in small]
    power = math.log(times[-1] / times[0]) / math.log(SMALL_BOARDS[-1] / SMALL_BOARDS[0])
    label = f"the paper's method here, EXTRAPOLATED from the boards below as n^{power:.1f}"
    line(label, times[-1] * (n / SMALL_BOARDS[-1]) ** power)

    print("\nThe paper's method, measured on one thread, beside `chomptab count`")
    for plain, ours in small:
        ratio = plain.median / ours.median
        print(f"{plain.label:>10} {plain.median:9.3f} s {ours.median:9.3f} s {ratio:9,.0f} times")


def main() -> None:
    arguments = parse_arguments()
    binary, papers_method = build()
    chomptab = [binary, *(["--threads", str(arguments.threads)] if arguments.threads else [])]
    n = str(arguments.n)
    with tempfile.TemporaryDirectory() as folder:
        solve = [*chomptab, "solve", n, "--force", "-o", str(Path(folder, "table.ctab"))]
        jobs = {
            "sieve": Job("chomptab solve", solve),
            "count": Job("chomptab count", [*chomptab, "count", n]),
        }
        # The retrograde engine's time grows as n^4.
        if arguments.n <= PAPER_N:
            engine = ["--engine", "retrograde"]
            jobs["retrograde"] = Job("chomptab solve --engine retrograde", solve + engine)
        peers = [Job(peer, peer.replace("{n}", n)) for peer in arguments.peer]
        small = [
            (Job(f"4x{m}", [papers_method, m]), Job("chomptab", [*chomptab, "count", m]))
            for m in map(str, SMALL_BOARDS)
        ]
        for run in range(arguments.runs):
            print(f"run {run + 1} of {arguments.runs}", file=sys.stderr)
            for job in [*jobs.values(), *peers, *(job for pair in small for job in pair)]:
                job.run()
    check(jobs, small, arguments.n)
    report([*jobs.values(), *peers], small, arguments.n)


if __name__ == "__main__":
    main()
