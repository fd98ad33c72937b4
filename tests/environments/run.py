"""Tries the doctor on real Python packages, and runs the fixes that it prints.

A NAME is a case, or a file of cases/ without its ending. --small selects the cases for CI.
All of them take about 35 GB, in $DOCTOR_LAB/python and in uv's cache.
What each case ran and saw is left in $DOCTOR_LAB/python/logs.
"""

import argparse
import collections
import shutil
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import bases
from case import all_cases
from steps import Stop, open_shell, play

LOGS = bases.FOLDER / "logs"


def try_case(case, folder, doctor, driver):
    """Its verdict, and the reasons."""
    wrong = []
    try:
        with open_shell(case, folder, doctor, driver) as shell:
            try:
                for each in play(case, shell):
                    wrong.append(each)
            finally:
                (LOGS / f"{case.name}.txt").write_text(shell.transcript)
    except Stop as stop:
        wrong.append(str(stop))
    except bases.CannotRun as reason:
        return "FAIL" if wrong else "NOT RUN", [*wrong, str(reason)]
    return "FAIL" if wrong else "ok", wrong


def chosen_cases(parser, options):
    cases = all_cases()
    known = {case.name for case in cases} | {case.group for case in cases}
    for name in set(options.names) - known:
        parser.error(f"no case is named {name}; there are: {' '.join(sorted(known))}")
    if options.names:
        cases = [case for case in cases if {case.name, case.group} & set(options.names)]
    if options.small:
        cases = [case for case in cases if case.small]
    if not cases:
        parser.error("none of those cases is small")
    return cases


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("doctor", type=Path)
    parser.add_argument("driver", type=Path, help="the folder of the stand-in libcuda.so.1")
    parser.add_argument("--small", action="store_true")
    parser.add_argument("names", nargs="*", metavar="NAME")
    options = parser.parse_intermixed_args()
    cases = chosen_cases(parser, options)
    if not shutil.which("bwrap"):
        sys.exit("environments: not run, as it needs bubblewrap")
    LOGS.mkdir(parents=True, exist_ok=True)
    tally = collections.Counter()
    # In the lab, as hard links can't leave their file system.
    with tempfile.TemporaryDirectory(dir=bases.FOLDER, prefix=".twins-") as twins:
        # A copy, so that a build meanwhile changes nothing.
        doctor = shutil.copy(options.doctor, twins)
        for case in cases:
            start = time.monotonic()
            # Not named after the case, or a path would hold the words that the case looks for.
            with tempfile.TemporaryDirectory(dir=twins) as folder:
                verdict, reasons = try_case(case, Path(folder), doctor, options.driver.resolve())
            tally[verdict] += 1
            line = f"{verdict:<8}{case.name} ({time.monotonic() - start:.0f} s)"
            if case.fix_not_run:
                line += f"; its fix is not run: {case.fix_not_run}"
            print(
                line, *(textwrap.indent(each, " " * 10) for each in reasons), sep="\n", flush=True
            )
    print(f"{tally['ok']} passed, {tally['FAIL']} failed, {tally['NOT RUN']} could not run")
    return 0 if tally["ok"] == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
