"""What a case may say. The cases themselves are in cases/*.toml.

Lists of words are regular expressions; one that starts with ! must not match.
"""

from dataclasses import dataclass, field
from pathlib import Path

import tomllib


def words(*default):
    return field(default_factory=lambda: list(default))


@dataclass
class Case:
    name: str
    group: str
    small: bool = False  # Runs in CI.

    # The set-up. $ENV is the environment, and the shell starts in an empty project folder.
    base: str = ""  # Of bases.toml.
    installer: str = "pip"  # The twin is a venv of pip or of uv.
    place: str = "env"  # Of the twin, from the project's parent folder.
    activate: bool = True
    tools: list = words()  # Put on PATH: conda, micromamba, pixi, poetry. uv is the installer's.
    toolkit: bool = False  # nvcc 13.0 on PATH, in place of no toolkit.
    whole_driver: bool = False  # The package links to functions that the stand-in lacks.
    variables: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)  # Written to the project's folder.
    setup: list = words()  # Shell commands.
    advise: str = ""  # What `cuda-doctor advise` prints for this package is run.

    # Python code that works on a healthy environment, and what it prints on the broken one.
    loads: str = ""
    fails_with: str = ""
    python: str = "python"

    # The report. With no causes, it must have no warning and no error.
    doctor: str = "cuda-doctor"
    exit: list = words(1)
    causes: list = words()  # The first finding has one of these.
    also: list = words()  # Further causes that the other findings may have.
    one_finding: bool = False
    says: list = words()  # In the warnings and errors, with their fixes.
    summaries: dict = field(default_factory=dict)  # In a check's summary, by its id.
    text: list = words()  # In the report for people.
    installs: list = words(1)  # How many different install commands there may be.
    fix: list = words()  # In the commands of the first fix.

    # The first fix that needs no root is run as printed, unless this says why it can't be.
    fix_not_run: str = ""
    sabotage: str = ""  # Shell commands after which it can't install. It must then change nothing.
    then: list = words()  # Shell commands that must pass, and must not undo it.
    says_after: list = words()  # In the notes that remain.


def all_cases():
    cases = []
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml")):
        for name, keys in tomllib.loads(path.read_text()).items():
            cases.append(Case(name, path.stem, **keys))
    return cases
