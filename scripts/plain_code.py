"""Refuses lines of over 100 columns, and in C++ a `?:` inside another.

Usage: plain_code.py FILE...
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

COLUMNS = 100
CPP_TOKEN = re.compile(
    r"""
    R"(\w*)\(.*?\)\1"                   # a raw string
    | //[^\n]* | /\*.*?\*/              # a comment
    | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | \b\d[\w']*                        # a number, whose ' opens no character
    | [?,;(){}\[\]]
    """,
    re.VERBOSE | re.DOTALL,
)


def nested_conditionals(code: str) -> Iterator[int]:
    """Yields their line numbers."""
    # For each open bracket, whether a conditional has begun there and not ended.
    inside = [False]
    for token in CPP_TOKEN.finditer(code):
        match token[0]:
            case "(" | "[" | "{":
                inside.append(False)
            case ")" | "]" | "}" if len(inside) > 1:
                inside.pop()
            case "," | ";":
                inside[-1] = False
            case "?":
                if any(inside):
                    yield code.count("\n", 0, token.start()) + 1
                inside[-1] = True


def complaints(file: Path) -> Iterator[str]:
    text = file.read_text("utf-8")
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > COLUMNS:
            yield f"{file}:{number}: the line has {len(line)} columns, and the limit is {COLUMNS}"
    if file.suffix in (".cpp", ".hpp"):
        for number in nested_conditionals(text):
            yield f"{file}:{number}: a ?: inside another; name the steps and use if"


if __name__ == "__main__":
    found = [complaint for name in sys.argv[1:] for complaint in complaints(Path(name))]
    sys.exit("\n".join(found) or 0)
