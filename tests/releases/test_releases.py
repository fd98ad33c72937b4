"""Holds today's program to what `./dev freeze` saved of each release.

tests/cli/releases_test.cpp starts these tests. DOCTOR_BUILD names the build folder.
"""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from names import READERS, leaves, schema_names

ROOT = Path(__file__).resolve().parent.parent.parent
RELEASES = sorted(ROOT.glob("tests/scenarios/release-*"))
BUILD = Path(os.environ["DOCTOR_BUILD"]).resolve()
VARIABLES = {
    "PATH": f"{BUILD}:/usr/bin:/bin",
    "FAKES": f"{BUILD}/tests/fakes",
    "LD_LIBRARY_PATH": f"{BUILD}/tests/fakes/driver",
    "CUDA_DOCTOR_KEEP": "FAKE_*",
}


def run(
    words: list[str], folder: Path = ROOT, given: str = "", **more: str
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words,
        cwd=folder,
        env=VARIABLES | more,
        input=given,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def shown(file: Path, *options: str) -> Any:
    outcome = run(["cuda-doctor", "show", "--json", *options, str(file)])
    if outcome.returncode != 0:
        raise AssertionError(f"show {file}: {outcome.stderr}")
    return json.loads(outcome.stdout)


def saved_reports() -> dict[Path, Any]:
    """Each file with the report that it holds. Its release wrote a ticket's report beside it."""
    files = [
        file
        for folder in [*RELEASES, ROOT / "tests/scenarios/schema-1"]
        for file in sorted(folder.rglob("*"))
        if file.suffix in (".json", ".md")
    ]
    contents = {file: json.loads(file.with_suffix(".json").read_text()) for file in files}
    return {file: content for file, content in contents.items() if "kind" in content}


def errors_of(report: Any) -> list[str]:
    return [each["cause"] for each in report["findings"] if each["severity"] == "error"]


def proven_changes(report: Any) -> list[Any]:
    fixes = [fix for finding in report["findings"] for fix in finding["fixes"]]
    return [fix["environment"] for fix in fixes if fix["verified"]]


class Case(unittest.TestCase):
    def check_each(self, faults_of: Callable[..., Iterable[str]], cases: Iterable[Any]) -> None:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda case: list(faults_of(*case)), cases))
        self.assertTrue(results, "nothing was tried")
        faults = [fault for result in results for fault in result]
        self.assertFalse(bool(faults), "\n" + "\n".join(faults))


class Options(Case):
    def test_each_is_accepted(self) -> None:
        # The program names the first word that it does not know, and then does no work.
        def faults_of(*words: str) -> Iterable[str]:
            outcome = run(["cuda-doctor", *words, "--last-word"])
            if "unknown option '--last-word'" not in outcome.stdout + outcome.stderr:
                yield f"{' '.join(words)}: {outcome.stderr}"

        spellings = {
            words
            for release in RELEASES
            for line in (release / "options.txt").read_text().splitlines()
            for words in itertools.product(*(word.split("|") for word in line.split()))
        }
        self.check_each(faults_of, sorted(spellings))


class Commands(Case):
    def test_each_gives_its_exit_code_and_its_names(self) -> None:
        def faults_of(release: Path, command: Any) -> Iterable[str]:
            with tempfile.TemporaryDirectory() as scratch:
                folder = shutil.copytree(release, Path(scratch, "work"))
                out = tempfile.mkdtemp(dir=scratch)
                outcome = run(["sh", "-c", command["line"]], folder, OUT=out, HOME=scratch)
            title = f"{release.name}: {command['line']}"
            saved = release / command.get("saves", "nothing")
            if outcome.returncode != command["exit"]:
                yield f"{title}: exit {outcome.returncode}\n{outcome.stderr}{outcome.stdout[:2000]}"
                return
            if saved.suffix == ".md":
                saved = saved.with_suffix(".json")
                outcome = run(["cuda-doctor", "show", "--json", "-"], given=outcome.stdout)
                if outcome.returncode != 0:
                    yield f"{title}: {outcome.stderr}"
                    return
            if names_in := READERS.get(saved.suffix):
                lost = set(names_in(saved.read_text())) - set(names_in(outcome.stdout))
                yield from (f"{title}: lost {name}" for name in sorted(lost))

        commands = [
            (release, command)
            for release in RELEASES
            for command in json.loads((release / "commands.json").read_text())
        ]
        self.check_each(faults_of, commands)

    def test_the_schema_keeps_each_field_and_value(self) -> None:
        def names_in(folder: Path) -> set[str]:
            schema = json.loads((folder / "report.schema.json").read_text())
            return set(schema_names(schema, schema))

        today = names_in(ROOT / "docs")
        self.check_each(lambda release: names_in(release) - today, zip(RELEASES))


class Files(Case):
    def test_each_value_of_each_report_comes_back(self) -> None:
        def faults_of(file: Path, saved: Any) -> Iterable[str]:
            again = dict(leaves(shown(file)))
            for place, value in leaves(saved):
                if value == {} and any(other.startswith(f"{place}.") for other in again):
                    continue
                if place not in again:
                    yield f"{file}: lost {place}"
                elif again[place] != value:
                    yield f"{file}: {place} was {value!r}, and is {again[place]!r}"
            text = run(["cuda-doctor", "show", str(file)])
            if text.returncode != 0 or "known to this release" in text.stdout:
                yield f"{file}: {text.stdout}{text.stderr}"

        self.check_each(faults_of, saved_reports().items())

    def test_each_report_of_a_machine_is_judged_as_it_was(self) -> None:
        def faults_of(file: Path, saved: Any) -> Iterable[str]:
            again = shown(file, "--rejudge")
            # Its values are made up, so they describe no machine.
            if file.name == "every-field.json":
                return
            for part in (lambda report: report["status"], errors_of, proven_changes):
                if part(again) != part(saved):
                    yield f"{file}: {part(saved)} became {part(again)}"

        reports = saved_reports().items()
        kinds = ("check", "validate", "run")
        self.check_each(faults_of, [each for each in reports if each[1]["kind"] in kinds])
