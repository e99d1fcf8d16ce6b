"""Running a program that reads an untrusted file in a process of its own, under limits on time and memory.

This file is also what that process starts with: it sets the limits, and then runs the program.
"""

import runpy
import subprocess
import sys
from pathlib import Path

SECONDS = 30


class OverLimit(Exception):
    """The program ran out of time or memory."""


def run_confined(program: Path, data: bytes, memory_bytes: int, *arguments: int) -> subprocess.CompletedProcess[bytes]:
    """`data` is its standard input. Other users of the machine can see the arguments, so they are only numbers."""
    command = [sys.executable, "-P", __file__, str(memory_bytes), str(program), *map(str, arguments)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS, check=False)  # noqa: S603
    except subprocess.TimeoutExpired:
        raise OverLimit from None
    if done.returncode < 0 or (done.returncode and b"MemoryError" in done.stderr):
        raise OverLimit
    return done


def _main() -> None:
    memory_bytes, sys.argv = int(sys.argv[1]), sys.argv[2:]
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # It then ends even if its parent has died.
        resource.setrlimit(resource.RLIMIT_CPU, (2 * SECONDS, 2 * SECONDS))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    _main()
