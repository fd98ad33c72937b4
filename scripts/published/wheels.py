"""What the name of a wheel says."""

import re

from packaging.version import Version

PLATFORMS = {
    "x86_64": r"(many)?linux\w*_x86_64",
    "aarch64": r"(many)?linux\w*_aarch64",
    "windows": r"win_amd64",
}


def fits(name: str, system: str, python: str) -> bool:
    if not name.endswith(".whl"):
        return False
    interpreters, abi, platforms = name.removesuffix(".whl").split("-")[-3:]
    if not re.match(f"any|{PLATFORMS[system]}", platforms):
        return False
    minor = Version(python).minor
    if abi == f"cp3{minor}":
        return True
    if abi not in ("abi3", "none"):
        return False
    # cp39-none is for that Python alone; cp39-abi3 and py39-none serve later ones too.
    for kind, built_for in re.findall(r"(cp|py)3(\d*)", interpreters):
        if kind == "cp" and abi == "none":
            return bool(built_for == str(minor))
        if int(built_for or 0) <= minor:
            return True
    return False


def glibc_of(name: str) -> Version:
    """Nothing older than 2.17 is told apart."""
    minors = [int(minor) for minor in re.findall(r"manylinux_2_(\d+)", name)]
    if re.search(r"manylinux\d", name):
        minors.append(17)
    return Version(f"2.{min(minors, default=17)}")
