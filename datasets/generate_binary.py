"""Writes the generated 0/1 files for the `id3 prune` demo: python datasets/generate_binary.py"""

import random
from pathlib import Path

COLUMNS = ["X" + letter for letter in "BCDEFGHIJK"]
ROWS = {"train": 300, "validation": 200, "test": 200}
NOISE = 0.1


def label(row: dict[str, int]) -> int:
    if row["XB"]:
        return row["XC"] | row["XD"]
    return row["XE"] & row["XF"]


def main() -> None:
    chance = random.Random(0)
    for part, count in ROWS.items():
        lines = [",".join([*COLUMNS, "Class"])]
        for _ in range(count):
            row = {name: int(chance.random() < 0.5) for name in COLUMNS}
            noisy = label(row) ^ (chance.random() < NOISE)
            lines.append(",".join(map(str, [*row.values(), noisy])))
        Path(__file__).with_name(f"generated_{part}.csv").write_bytes("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()
