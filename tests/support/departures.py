"""Reads the tables of docs/compatibility.md."""

import re

from support.daemon import REPOSITORY


def documented_departures(heading):
    """The sorted names in one section."""
    page = (REPOSITORY / "docs" / "compatibility.md").read_text()
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return sorted(re.findall(r"^\| `([a-z0-9-]+)` \|", section, re.MULTILINE))
