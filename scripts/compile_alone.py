"""Compiles each file by itself: the build's batches would hide an include that one lacks.

Usage: compile_alone.py LINUX_BUILD_FOLDER WINDOWS_BUILD_FOLDER FILE...
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

WINDOWS_ONLY = ("src/os/windows/", "tests/windows/", "tests/fakes/windows/")
# A header of ours is worth precompiling where so many files start from it.
MANY = 4


def options_of(build: str) -> list[str]:
    """The macros and include folders of the tests, which have all that any other file has."""
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    command = next(entry["command"] for entry in entries if "doctor_tests_live" in entry["file"])
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    # Only the one file that holds the data has this folder.
    words.append(f"-I{build}/embedded/doctor_data")
    return [word for word in words if word.startswith(("-D", "-I", "-isystem", "-std="))]


def library_headers(files: list[Path]) -> set[str]:
    """Those that our headers include, without the system's. Parsing them is most of the work."""
    headers = {header for file in files for header in own_headers(file)}
    text = "".join(header.read_text() for header in headers)
    # What is included on a condition may not exist here.
    text = re.sub(r"^#if __has_include.*?^#endif", "", text, flags=re.MULTILINE | re.DOTALL)
    names = re.findall(r"^#include <(.*)>", text, re.MULTILINE)
    return {name for name in names if not re.fullmatch(r"(sys/)?\w+\.h", name)}


def comes_first_in_own_source(file: Path) -> bool:
    """Compiling that source then shows that the header stands alone."""
    source = file.with_suffix(".cpp")
    if file == source or not source.exists():
        return False
    first = re.search(r"^#(include|define) .*", source.read_text(), re.MULTILINE)
    return first is not None and first[0].endswith(f'{file.parent.name}/{file.name}"')


@cache
def own_headers(file: Path) -> frozenset[Path]:
    """All of ours that the file includes, directly or not."""
    found: set[Path] = set()
    for name in re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE):
        for header in (Path(folder, name) for folder in ("src", "tests", ".")):
            if header.exists():
                found |= {header} | own_headers(header)
    return frozenset(found)


def starting_points(files: list[Path]) -> dict[Path, Path]:
    """For each file, the largest header that it includes and many others start from.

    To precompile that header hides nothing, since the file includes it anyway.
    """
    starts: dict[Path, Path] = {}
    headers = {header for file in files for header in own_headers(file)}
    for header in sorted(headers, key=lambda each: (-len(own_headers(each)), each)):
        users = [file for file in files if file not in starts and header in own_headers(file)]
        if len(users) >= MANY:
            starts |= dict.fromkeys(users, header)
    return starts


def failures(compiler: list[str], files: list[Path]) -> int:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:

        def succeeds(*options: str | Path) -> bool:
            return subprocess.run([*compiler, "-w", *options], check=False).returncode == 0

        def precompile(name: str, text: str, *options: str | Path) -> list[str | Path]:
            """Returns the options that use it."""
            header = Path(folder, name.replace("/", "-"))
            header.write_text(text)
            if not succeeds("-fpch-instantiate-templates", *options, header, "-o", f"{header}.pch"):
                return list(options)
            return ["-include-pch", f"{header}.pch"]

        includes = "".join(f"#include <{name}>\n" for name in sorted(library_headers(files)))
        libraries = precompile("libraries.hpp", includes)
        files = [file for file in files if not comes_first_in_own_source(file)]
        starts = starting_points(files)
        precompiled = {
            header: pool.submit(precompile, str(header), f'#include "{header}"\n', *libraries)
            for header in set(starts.values())
        }

        def fails(file: Path) -> bool:
            start = precompiled[starts[file]].result() if file in starts else libraries
            return not succeeds(*start, "-fsyntax-only", "-DREADER=elf", file)

        return sum(pool.map(fails, files))


def main(linux_build: str, windows_build: str, *names: str) -> int:
    for_linux = [Path(name) for name in names if not name.startswith(WINDOWS_ONLY)]
    for_windows = [Path(name) for name in names if name.startswith(WINDOWS_ONLY)]
    mingw = shlex.split(os.environ["MINGW_OPTIONS"])
    failed = failures(["clang++", *options_of(linux_build)], for_linux)
    failed += failures(["clang++", *mingw, *options_of(windows_build)], for_windows)
    print(f"{len(names) - failed} of {len(names)} files compile alone")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
