"""Holds a report against what a case expects. Each function yields what is wrong."""

import re

INSTALL = re.compile(
    r"\b(pip|uv|conda|mamba|micromamba|pixi|poetry)\b.* (install|uninstall|add|remove|sync)\b"
)
ONE_COMMAND_FIX = re.compile(r"[^\n]+(\nexport [^\n]+)?")


def faults(report):
    return [finding for finding in report["findings"] if finding["severity"] != "note"]


def first_commands(finding):
    return finding["fixes"][0]["commands"] if finding["fixes"] else []


def commands_without_root(finding):
    return next((fix["commands"] for fix in finding["fixes"] if not fix["needs_root"]), [])


def words_of(findings):
    """All that the user reads of them."""
    lines = []
    for finding in findings:
        lines += [finding["summary"], *finding["evidence"]]
        for fix in finding["fixes"]:
            lines += [fix["description"], *fix["commands"]]
    return "\n".join(lines)


def summary_of(report, check):
    return "\n".join(each["summary"] for each in report["checks"] if each["id"] == check)


def wrong_words(where, text, patterns):
    """Each pattern is a regular expression, in any case. One that starts with ! must not match."""
    for pattern in patterns:
        found = re.search(pattern.removeprefix("!"), text, re.IGNORECASE)
        if pattern.startswith("!") and found:
            yield f"{where} has {found[0]!r}"
        elif not pattern.startswith("!") and not found:
            yield f"{where} lacks /{pattern}/"


def not_green(code, report):
    for finding in faults(report):
        yield f"{finding['severity']}[{finding['cause']}]: {finding['summary']}"
    if code != 0:
        yield f"exit {code}, not 0"
    for check in report["checks"]:
        if check["id"].startswith("python.") and check["status"] == "error":
            yield f"{check['id']} could not tell: {check['summary']}"


def wrong_diagnosis(case, code, report):
    found = faults(report)
    if code not in case.exit:
        yield f"exit {code}, not {case.exit}"
    if not found:
        yield "no warning and no error"
        return
    if found[0]["cause"] not in case.causes:
        yield f"the cause is {found[0]['cause']}, not one of {case.causes}"
    for finding in found[1:]:
        if finding["cause"] not in case.causes + case.also:
            yield f"also {finding['severity']}[{finding['cause']}]: {finding['summary']}"
    if case.one_finding and len(found) > 1:
        yield f"{len(found)} findings, not one"
    yield from wrong_words("the diagnosis", words_of(found), case.says)
    yield from wrong_fix(case, found)


def wrong_fix(case, found):
    commands = "\n".join(first_commands(found[0]))
    if not found[0]["fixes"]:
        yield "no fix"
    installs = {line for each in found for line in first_commands(each) if INSTALL.search(line)}
    if len(installs) not in case.installs:
        yield f"{len(installs)} install commands, not {case.installs}: {sorted(installs)}"
    if INSTALL.search(commands) and not ONE_COMMAND_FIX.fullmatch(commands):
        yield f"the fix is more than one line and an export: {commands}"
    yield from wrong_words("the fix", commands, case.fix)
