"""Writes each target's first inputs, from the project's own data. Usage: seeds.py FOLDER"""

import json
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/support"))
import archives  # noqa: E402


def files(*patterns: str) -> list[bytes]:
    return [file.read_bytes() for pattern in patterns for file in sorted(ROOT.glob(pattern))]


def literals(*patterns: str) -> Iterator[bytes]:
    """The strings in C++ sources. Neighbours are joined, as the compiler joins them."""
    quoted = rb'"((?:[^"\\\n]|\\.)*)"'
    for source in files(*patterns):
        for found in re.finditer(rb'R"(\w*)\((.*?)\)\1"|(?:' + quoted + rb"\s*)+", source, re.S):
            text = b"".join(re.findall(quoted, found[0]))
            yield found[2] or text.replace(b"\\n", b"\n").replace(b"\\t", b"\t").replace(b"\\", b"")


def examples(table: object) -> Iterator[bytes]:
    """The logs that a data file says must match, or must not."""
    if isinstance(table, list):
        for each in table:
            yield from examples(each)
    elif isinstance(table, dict):
        for key, value in table.items():
            if key.startswith("must_"):
                yield from (str(text).encode() for text in value)
            else:
                yield from examples(value)


def seeds() -> dict[str, list[bytes]]:
    causes = files("checks/data/causes/*.toml")
    tables = causes + files("checks/data/tables/log-*.toml")
    logs = [log for text in tables for log in examples(tomllib.loads(text.decode()))]
    packed = list((archives.readable() | archives.unreadable() | archives.mixed()).values())
    records = json.loads(files("tests/data/nccl/*.json")[0]).values()
    pages = b"".join(files("docs/*.md"))
    short = [archives.as_json(json.loads(text)) for text in files("tests/scenarios/*/*.json")]
    texts = [*literals("tests/logs/*.cpp"), *logs]
    ports = [text for text in texts if re.search(rb"mlx\d_|[Ss]tate:|Port \d", text)]
    smi = files("tests/data/nvidia-smi/*") + [text for text in texts if b"GPU 0" in text]
    smi += [text for text in texts if b"NVIDIA-SMI " in text and b"|" in text]
    return {
        "archive": packed,
        "cdi": files("tests/data/containers/cdi-*"),
        "config": re.findall(rb"```toml\n(.*?)```", pages, re.S),
        "credentials": list(literals("tests/knowledge/credentials_test.cpp", "tests/*/secret_*")),
        "digest": [report for report in short if b'"gpus"' in report],
        "elf": [archives.OLD, Path("/bin/true").read_bytes()],
        "fatbin": [archives.fatbin(80) + archives.fatbin(90)],
        # All of them would take the whole time.
        "log": logs[::10],
        "log_dumps": ports + smi,
        "names": list(literals("tests/output/redaction_test.cpp", "tests/cli/privacy_test.cpp")),
        "network_record": [archives.as_json({"tests": [record]}) for record in records],
        "node_logs": [log for log in logs if b"NCCL" in log or b"NVRM" in log]
        + list(literals("src/probes/node/nccl_log.cpp", "tests/fakes/nccl*")),
        "node_set": [b"gpu[001-003,007],login", b"rack[1-2]-n[08-11].site", b"a9,a10,a010"],
        "notebook": list(literals("tests/formats/notebook_test.cpp")),
        "packed": packed,
        "pe": [archives.dll(80)],
        "ports": ports,
        "python_metadata": list(literals("tests/formats/python_metadata_test.cpp")),
        "report": short[::4],
        "requirement": [b"jax[cuda12]>=0.4,<0.7,!=0.5.*\n0.6rc1", b"cudf-cu12~=1!2.8\n2.8.post1+a"],
        "shell_command": list(literals("tests/lab/redacted_fix_test.cpp", "tests/util/shell*")),
        "site_rule": causes,
        "smi": smi,
        "startup_script": list(literals("tests/formats/startup_script_test.cpp")),
        "system_files": list(literals("tests/formats/formats_test.cpp", "tests/probes/*.cpp")),
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        small = {f"seed-{n}": data for n, data in enumerate(inputs) if len(data) < 100_000}
        archives.write(Path(sys.argv[1]) / target, small)
