"""Holds rows against PyTorch's index."""

import re
from collections.abc import Iterator
from urllib.error import HTTPError
from urllib.parse import unquote

from packaging.requirements import Requirement

from .registry import download
from .table import Row
from .wheels import fits

# Builds that PyTorch never made. A row can't say so, as it names no CUDA version.
NEVER_BUILT = {"torchaudio 2.11.0 cu132"}


def builds_of(row: Row, rows: list[Row]) -> list[str]:
    """Such as cu128. A row without a CUDA version has those of the torch that it needs."""
    versions = {row.cuda}
    if not row.cuda:
        torch = next(need for need in map(Requirement, row.needs) if need.name == "torch")
        versions = {
            other.cuda
            for other in rows
            if other.name == "torch" and other.torch_index and other.version in torch.specifier
        }
    builds = sorted("cu" + version.replace(".", "") for version in versions)
    return [build for build in builds if f"{row.name} {row.version} {build}" not in NEVER_BUILT]


def wheels_in(index: str, build: str, name: str) -> list[str]:
    try:
        page = download(f"{index}/{build}/{name}/")
    except HTTPError as error:
        # S3's answer for a folder that does not exist.
        if error.code == 403:
            return []
        raise
    return [unquote(name) for name in re.findall(r'href="(?:[^"]*/)?([^/"#]+\.whl)', page)]


def check_reachable(index: str) -> None:
    """Or a proxy that refuses every page would make every row look wrong."""
    if not wheels_in(index, "cpu", "torch"):
        raise OSError("it lists no torch")


def check_row(row: Row, rows: list[Row], index: str) -> Iterator[str]:
    for build in builds_of(row, rows):
        # Most of xformers' wheels have no local version.
        starts = (f"{row.name}-{row.version}+{build}-", f"{row.name}-{row.version}-")
        wheels = [name for name in wheels_in(index, build, row.name) if name.startswith(starts)]
        for system in row.torch_index:
            missing = [
                python
                for python in row.pythons
                if not any(fits(name, system, python) for name in wheels)
            ]
            if missing:
                yield f"the index {build} has no wheel for {system} and Python {', '.join(missing)}"
