"""What the tests on a real GPU share. Each test yields a description, and whether it holds."""

import json
import subprocess
from pathlib import Path

SKIPPED = object()


def run_json(command, **options):
    """The exit code and the report."""
    done = subprocess.run(command, capture_output=True, check=False, **options)
    return done.returncode, json.loads(done.stdout)


def save(report, folder, name):
    if folder:
        Path(folder, f"{name}.json").write_text(json.dumps(report, separators=(",", ":")) + "\n")


def print_results(results):
    """Returns the exit code."""
    code = 0
    for text, holds in results:
        if holds is SKIPPED:
            print("skip", text, flush=True)
        elif holds:
            print("ok  ", text, flush=True)
        else:
            print("FAIL", text, flush=True)
            code = 1
    return code
