"""Times commands in turn, so that a drift in the machine's speed falls on all alike."""

import statistics
import subprocess
import time
from pathlib import Path


def medians(commands, rounds, environment=None):
    """Maps each name to its command's median seconds. The first round only warms the caches."""
    seconds = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(
                command,
                env=environment,
                check=True,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def succeeds(*command):
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def peak_kb(pid, generations):
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    peaks = [int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")]
    if generations > 0:
        peaks += [peak_kb(child, generations - 1) for child in children]
    return max(peaks, default=0)


def peak_mb(command, generations=9, environment=None):
    """The peak resident memory of the largest process in the family. Mapped pages count.

    The doctor works in a child of the process that was started, so one generation is the least.
    This reads /proc, as a child's rusage starts from its parent's peak.
    """
    peak = 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_kb(process.pid, generations))
            time.sleep(0.001)
    assert peak > 0, "/proc does not show the memory and the children of a process"
    return peak / 1024


def judge(label, value, limit, at_least=False):
    holds = value >= limit if at_least else value <= limit
    bound = "at least" if at_least else "at most"
    print(f"{label:<58} {value:8.2f}   {bound} {limit:<5.3g} {'holds' if holds else 'MISSED'}")
    return holds
