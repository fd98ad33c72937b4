"""Holds checks/data/builds against the registries, and says what is wrong or out of date.

Exit codes: 0 all is right; 1 something is not; 3 nothing was wrong, but a part was not checked.
The architectures are not checked: `cuda-doctor inspect WHEEL` reads them.
"""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from published import conda, pypi, resolve, torch_index
from published.table import Row, read_rows

FOLDER = Path(__file__).resolve().parent.parent / "checks/data/builds"


def for_rows(rows: list[Row], check: Callable[[Row], Iterable[str]]) -> Iterator[str]:
    with ThreadPoolExecutor(4) as pool:
        for row, faults in zip(rows, pool.map(lambda row: list(check(row)), rows)):
            yield from (f"{row}: {fault}" for fault in dict.fromkeys(faults))


def against_pypi(rows: list[Row]) -> Iterator[str]:
    yield from pypi.newer_releases(rows)
    yield from for_rows(rows, lambda row: pypi.check_row(row, rows))


def against_index(rows: list[Row], index: str) -> Iterator[str]:
    torch_index.check_reachable(index)
    served = [row for row in rows if row.torch_index]
    yield from for_rows(served, lambda row: torch_index.check_row(row, rows, index))


def report(part: str, faults: Iterable[str]) -> int:
    """Returns the exit code of this part."""
    count = 0
    try:
        for fault in faults:
            print(f"  {fault}", flush=True)
            count += 1
    except OSError as error:
        print(f"{part}: NOT CHECKED: {error}")
        return 1 if count else 3
    print(f"{part}: {count} wrong or out of date", flush=True)
    return 1 if count else 0


def list_conda() -> int:
    try:
        for name in conda.PACKAGES:
            majors = ", ".join(conda.cuda_majors(name)) or "none"
            print(f"conda-forge: {name} for CUDA: {majors}", flush=True)
    except OSError as error:
        print(f"conda-forge: NOT CHECKED: {error}")
        return 3
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=FOLDER, help="the tables")
    parser.add_argument(
        "--torch-index", default="https://download.pytorch.org/whl", help="or a mirror of it"
    )
    parser.add_argument(
        "--resolve",
        nargs="?",
        const="newest",
        choices=["newest", "all"],
        help="also resolve these rows with uv, for their oldest and newest Python",
    )
    parser.add_argument(
        "--conda", action="store_true", help="also list conda-forge's builds, with micromamba"
    )
    options = parser.parse_args()

    rows = read_rows(options.folder)
    codes = [
        report("PyPI", against_pypi(rows)),
        report("PyTorch's index", against_index(rows, options.torch_index.rstrip("/"))),
    ]
    if options.resolve:
        chosen = [row for row in rows if row.pypi]
        if options.resolve == "newest":
            chosen = resolve.newest_rows(chosen)
        codes.append(report("uv", for_rows(chosen, resolve.check_row)))
    if options.conda:
        codes.append(list_conda())
    return 1 if 1 in codes else max(codes)


if __name__ == "__main__":
    sys.exit(main())
