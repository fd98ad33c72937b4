"""Holds rows against PyPI."""

import re
from collections.abc import Iterator
from email.message import Message

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from .registry import File, allowed, metadata, releases
from .table import Row
from .wheels import fits, glibc_of

# Releases that have no row for as long as PyPI lacks what they need.
WAITING_FOR = {
    "cudf-cu12 26.12.0": "libcudf-cu12==26.12.*",
    "jax 0.12.2": "jax-cuda12-plugin==0.12.2",
    "xformers 0.0.36": "mslk>0.0.0",
}


def wheel_for(name: str, row: Row, system: str, python: str) -> File | None:
    files = [
        file
        for file in releases(name).get(Version(row.version), [])
        if fits(file.name, system, python) and f"{python}.99" in SpecifierSet(file.requires_python)
    ]
    return min(files, key=lambda file: glibc_of(file.name), default=None)


def requirements(fields: Message, row: Row, system: str) -> list[Requirement]:
    """Those that apply to the row's extras on this system."""
    machine = {"python_version": row.python[0], "python_full_version": row.python[0] + ".99"}
    if system == "windows":
        machine.update(platform_system="Windows", sys_platform="win32", platform_machine="AMD64")
    else:
        machine.update(platform_system="Linux", sys_platform="linux", platform_machine=system)
    machines = [{**machine, "extra": extra} for extra in ["", *row.extras]]
    return [
        requirement
        for requirement in map(Requirement, fields.get_all("Requires-Dist", []))
        if not requirement.marker or any(map(requirement.marker.evaluate, machines))
    ]


def check_needs(row: Row, required: list[Requirement], names: set[str]) -> Iterator[str]:
    """A row may ask for more than the metadata does, but not for less."""
    needs = {need.name: need for need in map(Requirement, row.needs)}
    for requirement in required:
        name = canonicalize_name(requirement.name)
        if name not in names or name == row.name:
            continue
        if name not in needs or not allowed(needs[name]) <= allowed(requirement):
            yield f"its metadata requires {name}{requirement.specifier}, and `needs` allows more"


def check_cuda(row: Row, required: list[Requirement]) -> Iterator[str]:
    for requirement in required:
        text = f"{requirement.name}{requirement.specifier}"
        majors = re.findall(r"-cu(?:da)?(1\d)", requirement.name)
        if re.fullmatch(r"cuda-toolkit|nvidia-cuda-runtime(-cu\d+)?", requirement.name):
            majors += re.findall(r"[=~]=(1\d)\.", text)
            # torch's build is named for the runtime that it pins.
            if row.name == "torch" and f"=={row.cuda}." not in text:
                yield f"it requires {text}"
        if row.cuda and any(major != row.cuda_major for major in majors):
            yield f"it requires {text}"


def check_system(row: Row, system: str, names: set[str]) -> Iterator[str]:
    wheels = {python: wheel_for(row.built_part, row, system, python) for python in row.pythons}
    for python, wheel in wheels.items():
        if not wheel:
            yield f"PyPI has no wheel of {row.built_part} for {system} and Python {python}"
        elif glibc_of(wheel.name) > Version(row.glibc):
            yield f"its wheel for {system} needs glibc {glibc_of(wheel.name)}"

    # TensorRT's own distribution has no wheel, and so no metadata to read.
    wheel = wheel_for(row.name, row, system, row.python[0])
    if not wheel:
        return
    fields = metadata(wheel)
    extras = [canonicalize_name(extra) for extra in fields.get_all("Provides-Extra", [])]
    yield from (f"it has no extra {extra}" for extra in row.extras if extra not in extras)
    required = requirements(fields, row, system)
    yield from check_needs(row, required, names)
    yield from check_cuda(row, required + [Requirement(text) for text in row.also])
    if row.name == "torch" and not any(each.name.startswith("nvidia-") for each in required):
        yield f"PyPI's wheel for {system} is for the CPU"


def check_row(row: Row, rows: list[Row]) -> Iterator[str]:
    if Version(row.version) not in releases(row.name):
        yield "PyPI has no such release, or it is yanked"
        return
    for text in row.also:
        if not allowed(Requirement(text)):
            yield f"PyPI has no {text}"
    for need in map(Requirement, row.needs):
        if not any(other.name == need.name and other.version in need.specifier for other in rows):
            yield f"no row meets {need}"
    for system in row.pypi:
        yield from check_system(row, system, {other.name for other in rows})


def newer_releases(rows: list[Row]) -> Iterator[str]:
    for name in sorted({row.name for row in rows}):
        newest = max(Version(row.version) for row in rows if row.name == name)
        for version in sorted(releases(name)):
            awaited = WAITING_FOR.get(f"{name} {version}")
            if version > newest and (not awaited or allowed(Requirement(awaited))):
                yield f"{name} {version} is newer than the table's {newest}"
