"""Compares this process's variables with those that it started with."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Mapping


def variables_at_start() -> dict[str, str] | None:
    """None where the system does not tell."""
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")[:-1]
    except OSError:
        return None
    # A program that sets its own title writes over this memory.
    if not all("=" in entry for entry in entries):
        return None
    return dict(entry.split("=", 1) for entry in entries)


def library_folders(variables: Mapping[str, str]) -> list[str]:
    folders = variables.get("LD_LIBRARY_PATH", "").split(":")
    # Some packages add a folder that does not exist when they are imported.
    return [folder for folder in folders if os.path.isdir(folder)]


def changed_loader_variables() -> list[str]:
    """The loader reads these once, so a later change reaches only new processes."""
    start = variables_at_start()
    if start is None:
        return []
    changed = []
    if library_folders(start) != library_folders(os.environ):
        changed.append("LD_LIBRARY_PATH")
    if start.get("LD_PRELOAD", "") != os.environ.get("LD_PRELOAD", ""):
        changed.append("LD_PRELOAD")
    return changed
