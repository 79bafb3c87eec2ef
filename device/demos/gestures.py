"""Names the gestures of a simulated accelerometer, with a model trained on recordings of it.

`make demo DEMO=gestures` first records, trains and sends gestures.id3, as docs/gestures.md does.
"""

import math

from id3.base.random import Random

RATE = 50
GESTURES = ("circle", "knock", "shake", "still")


def motion(gesture, seed):
    """Yield readings in mg for ever. Each seed has its own grip, strength and tempo."""
    chance = Random(seed)
    tilt_x, tilt_y = chance.below(400) - 200, chance.below(400) - 200
    strength, tempo = 700 + chance.below(600), 0.8 + chance.below(40) / 100
    turns = 0.0
    while True:
        turns += tempo / RATE
        angle = 2 * math.pi * turns
        x = y = z = 0.0
        if gesture == "circle":
            x, y = 0.5 * math.cos(angle), 0.5 * math.sin(angle)
        elif gesture == "shake":
            x, y = math.sin(5 * angle), 0.3 * math.sin(5 * angle)
        elif gesture == "knock":
            z = math.exp(-12 * (2 * turns % 1)) * math.cos(12 * angle)
        held = zip((tilt_x, tilt_y, 970), (x, y, z))
        yield [gravity + int(strength * push) + chance.below(60) - 30 for gravity, push in held]


_shaking = motion("shake", 100)


def read():
    """What `id3 record` calls. A real one reads the sensor."""
    return next(_shaking)


def main():
    import id3

    sample, push = id3.load("gestures.id3").stream("h", smooth=3)
    clock, shown = 0, None
    for seed, gesture in enumerate(("still", "shake", "circle", "knock", "still"), 200):
        print("%4.1f s  the hand: %s" % (clock / RATE, gesture))
        readings = motion(gesture, seed)
        for _ in range(5 * RATE):
            sample[0], sample[1], sample[2] = next(readings)
            clock += 1
            label = push()
            if label is not None and label != shown:
                shown = label
                print("%4.1f s      the board: %s" % (clock / RATE, label))


if __name__ == "__main__":
    main()
