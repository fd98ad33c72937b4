"""Times commands in turn, so that a drift in the machine's speed falls on all alike."""

import os
import statistics
import subprocess
import time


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


def peak_mb(command, field):
    """The highest value of a field of /proc/PID/status, which leaves the children out."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0
    while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        with open(f"/proc/{process.pid}/status") as status:
            peak = max([peak] + [int(line.split()[1]) for line in status if line.startswith(field)])
    process.wait()
    return peak / 1024


def judge(label, value, limit, at_least=False):
    holds = value >= limit if at_least else value <= limit
    bound = "at least" if at_least else "at most"
    print(f"{label:<58} {value:8.2f}   {bound} {limit:<5.3g} {'holds' if holds else 'MISSED'}")
    return holds
