"""What the benchmarks share: their arguments, medians, and tables in Markdown."""

import argparse
from collections.abc import Callable, Iterable
from statistics import median
from time import perf_counter

from server import Server

Work = Callable[[], object]


def arguments_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--database-url", help="a scratch PostgreSQL database, which keeps the budgets; or else SQLite")
    return parser


def median_ms(work: Work, runs: int, before: Work = lambda: None) -> float:
    """`before` precedes each run, and is not timed."""
    seconds = []
    for _ in range(runs):
        before()
        start = perf_counter()
        work()
        seconds.append(perf_counter() - start)
    return median(seconds) * 1000


def times_ms(server: Server, work: Work, runs: int, before: Work = lambda: None) -> tuple[float, float]:
    """The medians of CPU time and of the time on the clock. `before` precedes each run, and is not timed."""
    cpu, clock = [], []
    for _ in range(runs):
        before()
        cpu_before, start = server.cpu_seconds(), perf_counter()
        work()
        clock.append(perf_counter() - start)
        cpu.append(server.cpu_seconds() - cpu_before)
    return median(cpu) * 1000, median(clock) * 1000


def duration(ms: float) -> str:
    return f"{ms / 1000:.1f} s" if ms >= 1000 else f"{ms:.0f} ms" if ms >= 100 else f"{ms:.1f} ms"


def print_table(heads: list[str], rows: Iterable[list[str]]) -> None:
    for cells in [heads, ["---"] * len(heads), *rows]:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
