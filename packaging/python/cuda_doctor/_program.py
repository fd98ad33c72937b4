"""Finds the program that was installed together with this package."""

from __future__ import annotations

import csv
import os
import sys
from pathlib import Path
from typing import Iterator

from ._errors import ProgramNotFoundError

NAME = "cuda-doctor.exe" if sys.platform == "win32" else "cuda-doctor"
# Links are not followed: an installer may have linked this file from its cache.
SITE = Path(os.path.abspath(__file__)).parent.parent


def recorded_paths() -> Iterator[Path]:
    """Where the installer says it put the program, as seen from SITE."""
    for record in SITE.glob("cuda_doctor-*.dist-info/RECORD"):
        lines = record.read_text("utf-8", "surrogateescape").splitlines()
        paths = (Path(row[0]) for row in csv.reader(lines) if row)
        yield from (path for path in paths if path.name == NAME)


def places() -> Iterator[str]:
    for path in recorded_paths():
        # pip --target installs to lib/python and bin, moves both, and leaves the record as it was.
        if path == Path("../../bin", NAME) and SITE.parts[-2:] != ("lib", "python"):
            yield str(SITE / "bin" / NAME)
        else:
            yield os.path.normpath(SITE / path)
            yield os.path.realpath(SITE / path)


def find_program() -> str:
    """Returns the path of this wheel's cuda-doctor. One on PATH is never taken in its place."""
    expected = list(places())
    for place in expected:
        if os.path.isfile(place):
            return place
    if expected:
        problem = f"the program {expected[0]} is missing"
    else:
        problem = f"no installer has recorded the program {NAME} in {SITE}"
    raise ProgramNotFoundError(
        f"{problem}; install the cuda-doctor wheel again, with --force-reinstall"
        " (and with --upgrade, if you use --target)"
    )
