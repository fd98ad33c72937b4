"""Tells you why CUDA does not work in this Python, and how to fix it. Start with check()."""

from ._check import check
from ._errors import DoctorError, ProgramNotFoundError, UsageError
from ._program import find_program
from ._report import Capability, Check, Finding, Fix, Report, Subject

__all__ = [
    "Capability",
    "Check",
    "DoctorError",
    "Finding",
    "Fix",
    "ProgramNotFoundError",
    "Report",
    "Subject",
    "UsageError",
    "check",
    "find_program",
]
