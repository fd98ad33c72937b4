"""Asks uv whether a row's whole set of requirements can be installed. Nothing is installed."""

import subprocess
from collections.abc import Iterator

from packaging.version import Version

from .table import Row


def newest_rows(rows: list[Row]) -> list[Row]:
    """For each distribution and major version of CUDA."""
    newest: dict[tuple[str, str], Version] = {}
    for row in rows:
        key = (row.name, row.cuda_major)
        newest[key] = max(Version(row.version), newest.get(key, Version("0")))
    return [row for row in rows if Version(row.version) == newest[row.name, row.cuda_major]]


def platform_of(row: Row, system: str) -> str:
    if system == "windows":
        return "x86_64-pc-windows-msvc"
    # Few wheels of today serve anything older than 2.28.
    return f"{system}-manylinux_2_{max(28, Version(row.glibc).minor)}"


def requirements_of(row: Row) -> list[str]:
    # The rest of TensorRT is a source package that downloads from NVIDIA.
    if row.name.startswith("tensorrt-"):
        return [f"{row.built_part}=={row.version}"]
    return [f"{row.name}[{','.join(row.extras)}]=={row.version}", *row.also, *row.needs]


def check_row(row: Row) -> Iterator[str]:
    for system in row.pypi:
        for python in dict.fromkeys(row.python):
            command = ["uv", "pip", "compile", "-", "--quiet", "--no-config", "--only-binary=:all:"]
            command += ["--python-version", python, "--python-platform", platform_of(row, system)]
            wanted = "\n".join(requirements_of(row))
            result = subprocess.run(command, input=wanted, capture_output=True, text=True)
            if result.returncode != 0:
                reason = " ".join(result.stderr.split())[:400]
                yield f"does not resolve for {system} and Python {python}: {reason}"
