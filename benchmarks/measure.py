"""What every benchmark shares: its data folder, measuring time and memory, and printing a table."""

import argparse
import multiprocessing
import re
import resource
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """The most memory that the process has held since it started."""


def measure(work: Callable[[], object], repeats: int = 1) -> Cost:
    """The cost of the fastest of `repeats` calls, in this process."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return Cost(*min(times), peak_mb=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def resident_mb(peak: bool = False) -> float:
    """On Linux. The peak is that since `forget_peak`."""
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", status)[0]) / 1024


def forget_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")


def in_fresh_process(measurement: Callable[[], Result]) -> Result:
    """Take a picklable measurement where no earlier work has raised the peak memory."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(measurement).result()


def data_folder(description: str | None) -> Path:
    """The one argument of a benchmark that has no options."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with a folder for each data set")
    return Path(parser.parse_args().data)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row at a time, ready for the docs."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
