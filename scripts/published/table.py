"""The rows of checks/data/builds."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version


@dataclass
class Row:
    name: str
    version: str
    python: list[str]
    extras: list[str] = field(default_factory=list)
    also: list[str] = field(default_factory=list)
    cuda: str = ""
    torch_cuda: list[str] = field(default_factory=list)
    sm: list[int] = field(default_factory=list)
    ptx: int = 0
    oldest_sm: int = 0
    needs: list[str] = field(default_factory=list)
    pypi: list[str] = field(default_factory=list)
    torch_index: list[str] = field(default_factory=list)
    glibc: str = "2.17"

    def __str__(self) -> str:
        if self.cuda:
            return f"{self.name} {self.version} for CUDA {self.cuda}"
        return f"{self.name} {self.version}"

    @property
    def cuda_major(self) -> str:
        return self.cuda.partition(".")[0]

    @property
    def pythons(self) -> list[str]:
        """Only the oldest, where the row names no newest."""
        oldest, newest = Version(self.python[0]), Version(self.python[-1])
        return [f"3.{minor}" for minor in range(oldest.minor, newest.minor + 1)]

    @property
    def built_part(self) -> str:
        """The distribution whose wheels are built for each system and Python."""
        if self.name == "jax":
            return f"jax-cuda{self.cuda_major}-plugin"
        if self.name.startswith("tensorrt-"):
            return f"{self.name}-bindings"
        return self.name


def read_rows(folder: Path) -> list[Row]:
    rows = []
    for path in sorted(folder.glob("*.toml")):
        try:
            for keys in tomllib.loads(path.read_text())["rows"]:
                rows.append(Row(**{"name": path.stem, **keys}))
        except (KeyError, TypeError, tomllib.TOMLDecodeError) as error:
            raise SystemExit(f"{path}: {error}") from error
    if not rows:
        raise SystemExit(f"{folder} has no rows")
    return rows
