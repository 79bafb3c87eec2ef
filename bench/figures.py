"""What the parts of the benchmark share: their settings, and how they print."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Settings:
    board: str
    rows: int
    extratrees: Path | None
    emlearn: Path | None
    earlier: Path | None
    chart: Path | None


class Skipped(Exception):
    """Says what a part lacks."""


def show(*cells):
    """Print a row of a Markdown table."""
    print(
        "| " + " | ".join(f"{c:,.2f}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True
    )


def heading(*cells):
    show(*cells)
    show(*["---"] * len(cells))
