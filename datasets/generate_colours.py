"""Writes generated colour-sensor readings for the teach_replay demo: python datasets/generate_colours.py"""

import random
from pathlib import Path

COLOURS = {
    "apple": (44000, 14000, 11000),
    "lime": (21000, 42000, 12000),
    "plum": (22000, 11000, 33000),
    "lemon": (48000, 45000, 13000),
}
READINGS_EACH = 30
LIGHT = 0.06  # how much the brightness varies
NOISE = 700


def main() -> None:
    chance = random.Random(0)
    lines = ["r,g,b,fruit"]
    for _ in range(READINGS_EACH):
        for fruit, colour in COLOURS.items():
            light = chance.gauss(1, LIGHT)
            lines.append(",".join([*(str(round(chance.gauss(c * light, NOISE))) for c in colour), fruit]))
    Path(__file__).with_name("generated_colours.csv").write_bytes("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()
