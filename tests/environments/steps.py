"""Plays one case as its user would: set up, see the fault, ask the doctor, do what it says."""

import json
import shlex
import shutil
from pathlib import Path

import bases
from bases import CannotRun
from driver import whole_driver
from report import (
    commands_without_root,
    faults,
    not_green,
    summary_of,
    words_of,
    wrong_diagnosis,
    wrong_words,
)
from shell import Shell, plain_variables, toolkit_13, without_toolkit

HERE = Path(__file__).resolve().parent
# All that a failed install must leave as it was.
STATE = 'ls "$ENV"/lib/python3*/site-packages; find . -maxdepth 1 -type f | sort | xargs -r cat'


class Stop(Exception):
    """A fault of the doctor after which the case can't go on."""


def tool(name):
    if name == "uv":
        return bases.uv()
    if name == "micromamba":
        return bases.micromamba()
    return bases.base(name) / "bin" / name


def open_shell(case, folder, doctor, driver):
    (folder / "bin").mkdir()
    (folder / "project").mkdir()
    (folder / "bin/cuda-doctor").symlink_to(doctor)
    for name in {*case.tools, case.installer} - {"pip"}:
        # A copy, as its own folder may be hidden with the toolkit.
        shutil.copy(tool(name), folder / "bin")
    for name, content in case.files.items():
        (folder / "project" / name).write_text(content)
    if case.whole_driver:
        driver = whole_driver(driver, folder.parent / "driver")
    variables = plain_variables(folder, driver) | case.variables
    variables |= {"ENV": str(folder / case.place), "HERE": str(HERE)}
    if case.toolkit:
        variables["PATH"] = f"{toolkit_13()}:{variables['PATH']}"
        return Shell(folder, variables, [])
    return Shell(folder, variables, without_toolkit(folder.parent / "ld.so.cache"))


def set_up(case, shell):
    if "conda" in case.tools:
        # As `conda init` leaves a shell, for a user who answers yes and has this HOME.
        shell.prepare('eval "$(conda shell.bash hook)" && conda deactivate')
        shell.prepare("export CONDA_ALWAYS_YES=1 CONDA_ENVS_PATH=~/envs CONDA_PKGS_DIRS=~/packages")
    if case.base and "conda" in bases.BASES[case.base]:
        # These are only read, so they need no twin.
        shell.prepare(f"export ENV={shlex.quote(str(bases.base(case.base)))}")
        shell.prepare('eval "$(micromamba shell hook --shell bash)" && micromamba activate "$ENV"')
    elif case.base:
        bases.make_twin(case.base, shell.folder / case.place, case.installer)
        if case.activate:
            shell.prepare('source "$ENV/bin/activate"')
    for commands in case.setup:
        shell.prepare(commands)


def load(case, shell):
    script = shell.folder / "loads.py"
    script.write_text(case.loads)
    return shell.run(f'PYTHONPATH="$HERE/inside" {case.python} -B {shlex.quote(str(script))}')


def ask(shell, command):
    """The exit code and the report."""
    outcome = shell.run(f"{command} --json --no-redact >../report.json")
    try:
        report = json.loads((shell.folder / "report.json").read_text())
    except ValueError:
        raise Stop(f"exit {outcome.code} and no report: {outcome.errors.strip()}") from None
    summaries = [f"{each['id']}: {each['summary']}" for each in report.get("checks", [])]
    lines = [line for line in summaries if line.startswith("python.")]
    shell.transcript += "\n".join([*lines, words_of(report.get("findings", [])), "\n"])
    return outcome.code, report


def run_as_printed(shell, commands):
    if not commands:
        raise Stop("there is no command to run")
    for command in commands:
        outcome = shell.run(command)
        if outcome.code != 0:
            raise Stop(f"exit {outcome.code} from {command}\n{outcome.text[-800:]}")


def take_advice(case, shell):
    code, report = ask(shell, f"cuda-doctor advise {case.advise}")
    advice = [each for each in report["recommendations"] if each["target"] == case.advise]
    if code != 0 or len(advice) != 1 or not advice[0]["possible"] or not advice[0]["reason"]:
        raise Stop(f"advise: exit {code}, {report['recommendations']}")
    run_as_printed(shell, advice[0]["commands"])


def show_fault(case, shell):
    outcome = load(case, shell)
    if outcome.code == 0 or case.fails_with not in outcome.text:
        raise CannotRun(f"the set-up does not fail with {case.fails_with}:\n{outcome.text[-800:]}")


def healthy(case, shell, code, report):
    yield from not_green(code, report)
    yield from wrong_words("the notes", words_of(report["findings"]), case.says_after)
    if case.loads:
        outcome = load(case, shell)
        if outcome.code != 0:
            yield f"it does not load:\n{outcome.text[-800:]}"


def fix_works(case, shell, commands):
    run_as_printed(shell, commands)
    for command in case.then:
        outcome = shell.run(command)
        if outcome.code != 0:
            yield f"after the fix, exit {outcome.code} from {command}\n{outcome.text[-800:]}"
    for wrong in healthy(case, shell, *ask(shell, case.doctor)):
        yield f"after the fix: {wrong}"


def failed_fix_changes_nothing(case, shell, commands):
    before = shell.prepare(STATE).output
    shell.prepare(case.sabotage)
    if all(shell.run(command).code == 0 for command in commands):
        yield "the fix says that it worked, with nothing to install from"
    after = shell.prepare(STATE).output
    if after != before:
        yield f"the failed fix changed {sorted(set(before.split()) ^ set(after.split()))}"
    if load(case, shell).code != 0:
        yield "after the failed fix, what worked before does not load"


def play(case, shell):
    """Yields what is wrong."""
    set_up(case, shell)
    if case.advise:
        take_advice(case, shell)
    if case.fails_with:
        show_fault(case, shell)
    code, report = ask(shell, case.doctor)
    for check, patterns in case.summaries.items():
        summary = summary_of(report, check)
        yield from wrong_words(f"{check} ({summary})", summary, patterns)
    if case.text:
        yield from wrong_words("the text", shell.run(case.doctor).output, case.text)
    if not case.causes:
        yield from healthy(case, shell, code, report)
        return
    yield from wrong_diagnosis(case, code, report)
    if not faults(report) or case.fix_not_run:
        return
    commands = commands_without_root(report["findings"][0])
    if case.sabotage:
        yield from failed_fix_changes_nothing(case, shell, commands)
    else:
        yield from fix_works(case, shell, commands)
