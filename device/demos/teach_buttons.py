"""Teach a board with push buttons and no PC. Copy this to the board as main.py.

Hold the sensors to something and press its button a few times. A second later the board knows it,
also after the power has been off. The LED is lit while it recognises a reading.
"""

import sys

from machine import ADC, Pin

import id3

# ---- Edit these to fit your wiring. Each button goes between its pin and ground. ----
if sys.platform == "esp32":
    SENSORS = {"r": 32, "g": 33, "b": 34}
    BUTTONS = {"apple": 25, "lime": 26, "plum": 27}
    UNDO, LED = 14, 2
else:  # Raspberry Pi Pico
    SENSORS = {"r": 26, "g": 27, "b": 28}
    BUTTONS = {"apple": 10, "lime": 11, "plum": 12}
    UNDO, LED = 13, "LED"  # type: ignore[assignment]
# -------------------------------------------------------------------------------------

inputs = {name: ADC(Pin(number)) for name, number in SENSORS.items()}


def read() -> dict:
    return {name: adc.read_u16() for name, adc in inputs.items()}


def button(number: int) -> Pin:
    return Pin(number, Pin.IN, Pin.PULL_UP)


def main() -> None:
    learner = id3.Learner("colours", sorted(SENSORS), reject_unfamiliar=True)
    buttons = {label: button(number) for label, number in BUTTONS.items()}
    print("Ready. Samples so far:", learner.counts())
    id3.Panel(learner, read, buttons, undo=button(UNDO), led=Pin(LED, Pin.OUT)).run()


if __name__ == "__main__":  # not when `id3 teach colours main.read` imports it
    main()
