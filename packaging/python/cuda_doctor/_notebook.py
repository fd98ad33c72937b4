"""Carries the program's coloured text over to HTML. The words and layout stay the program's."""

import html
import re

COLOUR_CODE = re.compile(r"\x1b\[([0-9;]*)m")
# The colours can be read on both a light and a dark page.
STYLES = {
    "1": "font-weight:bold",
    "2": "opacity:0.7",
    "31": "color:#e5484d",
    "32": "color:#2a9147",
    "33": "color:#b7791f",
}
# Jupyter gives <pre> a proportional font, which would break the columns.
PAGE_STYLE = "font-family:monospace;line-height:1.3;white-space:pre;overflow-x:auto"


def html_of(coloured: str) -> str:
    first, *rest = COLOUR_CODE.split(coloured.rstrip("\n"))
    parts = [html.escape(first)]
    for codes, text in zip(rest[::2], rest[1::2]):
        style = ";".join(STYLES[code] for code in codes.split(";") if code in STYLES)
        escaped = html.escape(text)
        parts.append(f'<span style="{style}">{escaped}</span>' if style else escaped)
    # Inside <pre>, a notebook does not take "$HOME ... $PATH" for a formula.
    return f'<pre style="{PAGE_STYLE}">{"".join(parts)}</pre>'
