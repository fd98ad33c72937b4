"""The JSON report as types.

A status or severity is a plain string, since a later release may add values.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ._notebook import html_of


@dataclass(frozen=True)
class Capability:
    needed: bool
    works: str
    """yes, no or unknown."""
    basis: str | None
    """ran: it was done just now. inspected: only files were read."""


@dataclass(frozen=True)
class Check:
    id: str
    status: str
    """pass, warn, fail, skip or error."""
    summary: str
    duration_ms: int


@dataclass(frozen=True)
class Subject:
    kind: str
    id: str


@dataclass(frozen=True)
class Fix:
    description: str
    commands: tuple[str, ...]
    environment: dict[str, str | None]
    """None means unset."""
    needs_root: bool
    verified: bool
    """True only where the failed checks passed with this change."""
    proof: str | None
    lasting: str | None


@dataclass(frozen=True)
class Finding:
    cause: str
    severity: str
    """error, warning or note."""
    confidence: str
    """confirmed, likely or possible."""
    summary: str
    subjects: tuple[Subject, ...]
    evidence: tuple[str, ...]
    checks: tuple[str, ...]
    fixes: tuple[Fix, ...]
    """Alternatives, the best first."""


def fix_of(raw: dict[str, Any]) -> Fix:
    return Fix(
        description=raw["description"],
        commands=tuple(raw["commands"]),
        environment=dict(raw["environment"]),
        needs_root=raw["needs_root"],
        verified=raw["verified"],
        proof=raw.get("proof"),
        lasting=raw.get("lasting"),
    )


def finding_of(raw: dict[str, Any]) -> Finding:
    return Finding(
        cause=raw["cause"],
        severity=raw["severity"],
        confidence=raw["confidence"],
        summary=raw["summary"],
        subjects=tuple(Subject(each["kind"], each["id"]) for each in raw["subjects"]),
        evidence=tuple(raw["evidence"]),
        checks=tuple(raw["checks"]),
        fixes=tuple(fix_of(each) for each in raw["fixes"]),
    )


# Not a dataclass: notebooks and debuggers would print its fields, with all of `raw`.
class Report:
    """What check() found. It prints as the program's own text, and is true where it is ok."""

    def __init__(self, raw: dict[str, Any], exit_code: int, text: str, coloured: str) -> None:
        self.raw = raw
        """The whole JSON report, with the fields that these types lack."""
        self.exit_code = exit_code
        """0: all that is needed works. 1: something does not. 3: no verdict."""
        self.status: str = raw["status"]
        """healthy, warnings, broken or incomplete."""
        self.capabilities: dict[str, Capability] = {
            name: Capability(each["needed"], each["works"], each.get("basis"))
            for name, each in raw["capabilities"].items()
        }
        self.checks: dict[str, Check] = {
            each["id"]: Check(each["id"], each["status"], each["summary"], each["duration_ms"])
            for each in raw["checks"]
        }
        """By id, in the report's order."""
        self.findings: tuple[Finding, ...] = tuple(finding_of(each) for each in raw["findings"])
        """One for each root cause, the one to fix first on top."""
        self._text = text.rstrip("\n")
        self._coloured = coloured

    @property
    def ok(self) -> bool:
        """Whether all that is needed works. An unknown status is never a pass."""
        return self.exit_code == 0 and self.status in ("healthy", "warnings")

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return html_of(self._coloured)
