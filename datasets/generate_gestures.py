"""Writes generated_gestures/: recordings of the accelerometer that device/demos/gestures.py simulates."""

import runpy
from itertools import islice
from pathlib import Path

HERE = Path(__file__).parent
TAKES, SECONDS = 4, 4

demo = runpy.run_path(str(HERE.parent / "device/demos/gestures.py"))
for number, gesture in enumerate(demo["GESTURES"]):
    folder = HERE / "generated_gestures" / gesture
    folder.mkdir(parents=True, exist_ok=True)
    for take in range(1, TAKES + 1):
        readings = islice(demo["motion"](gesture, 10 * number + take), SECONDS * demo["RATE"])
        lines = [f"{n / demo['RATE']:g},{x},{y},{z}\n" for n, (x, y, z) in enumerate(readings)]
        (folder / f"{take}.csv").write_text("time_s,x,y,z\n" + "".join(lines), newline="\n")
