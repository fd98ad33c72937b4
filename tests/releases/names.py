"""The names in an output that scripts depend on. A later release must give them all again."""

import csv
import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

# Fields whose values must stay too. `facts.request` shows how options and files were understood.
KEPT_VALUES = re.compile(
    r"schema_version|kind|status|redacted|(entries|checks)\[]\.id|facts\.request\.value\..*"
    r"|gpus\[]\.status|files\[]\.(verdict|cubins\[]|ptx\[])|command\.exit_code"
    r"|fleet\.(nodes|verdicts\[]\..*|causes\[]\..*|outliers\[]\.host|network\..*)"
)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value, empty list and empty object, with its place, as in `checks[2].id`."""
    if isinstance(value, dict) and value:
        for key, member in value.items():
            yield from leaves(member, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value:
        for index, element in enumerate(value):
            yield from leaves(element, f"{path}[{index}]")
    else:
        yield path, value


def json_names(text: str) -> Iterator[str]:
    report = json.loads(text)
    # Notes and warnings may be about the machine that the test runs on.
    report["findings"] = [each for each in report["findings"] if each["severity"] == "error"]
    yield from (f"cause {finding['cause']}" for finding in report["findings"])
    for place, value in leaves(report):
        field = re.sub(r"\[\d+]", "[]", place)
        if field.startswith("facts") and not KEPT_VALUES.fullmatch(field):
            continue
        yield from (field[: end.start()] for end in re.finditer(r"[.\[]|$", field))
        if isinstance(value, (list, dict)):
            continue
        yield f"{field}: {type(value).__name__}"
        if KEPT_VALUES.fullmatch(field):
            yield f"{field} = {value}"


def prometheus_names(text: str) -> Iterator[str]:
    """The labels count as a whole: one more would make another time series."""
    for line in text.splitlines():
        if line.startswith("# TYPE"):
            yield line
        elif not line.startswith("#"):
            metric = re.split("[{ ]", line)[0]
            labels = dict(re.findall(r'(\w+)="([^"]*)"', line))
            yield f"{metric} {sorted(labels)}"
            yield from (f"{metric} {labels[key]}" for key in ("check", "cause") if key in labels)
            if "check" not in labels and "status" in labels:
                yield f"{metric} {labels['status']} {line.split()[-1]}"


def nagios_names(text: str) -> Iterator[str]:
    yield text.split(" - ")[0]
    yield from re.findall(r"(\w+)=", text.split("|")[1])


def npd_names(text: str) -> Iterator[str]:
    yield text.split(":")[0]


def junit_names(text: str) -> Iterator[str]:
    for element in ElementTree.fromstring(text).iter():
        yield element.tag
        yield from (f"{element.tag} {attribute}" for attribute in element.attrib)
        if "name" in element.attrib:
            yield f"{element.tag} {element.get('classname')} {element.get('name')}"


def csv_names(text: str) -> Iterator[str]:
    heading = next(csv.reader(text.splitlines()))
    yield from (f"column {place} is {name}" for place, name in enumerate(heading))


READERS = {
    ".json": json_names,
    ".prom": prometheus_names,
    ".nagios": nagios_names,
    ".npd": npd_names,
    ".xml": junit_names,
    ".csv": csv_names,
}


def schema_names(schema: dict[str, Any], root: dict[str, Any], path: str = "") -> Iterator[str]:
    """Each field of a JSON Schema with its type, its known values, and whether it is required."""
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].split("/")[-1]]
    values = schema.get("enum", schema.get("examples", []))
    yield path
    yield from (f"{path} = {value}" for value in values)
    yield from (f"{path} has {field}" for field in schema.get("required", []))
    if "type" in schema:
        yield f"{path}: {schema['type']}"
    inner = {f"{path}.{name}": part for name, part in schema.get("properties", {}).items()}
    inner |= {f"{path}[]": schema.get("items"), f"{path}.*": schema.get("additionalProperties")}
    for place, part in inner.items():
        if isinstance(part, dict):
            yield from schema_names(part, root, place)
