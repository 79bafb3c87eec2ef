"""The loop of teach_buttons.py with nothing wired up: a file of generated readings plays the sensor."""

import id3
from id3.teach.panel import QUIET_STEPS

# ---- Edit these to replay a file of your own: a header, then numbers with the label last. ----
READINGS = "generated_colours.csv"
TAUGHT = ("apple", "lime", "plum")  # any other label in the file is a stranger
PRESSES = 8  # for each label
# ----------------------------------------------------------------------------------------------


class Button:
    """Stands in for a machine.Pin."""

    level = 1

    def value(self) -> int:
        return self.level


def main() -> None:
    with open(READINGS) as file:
        names, *rows = [line.strip().split(",") for line in file if line.strip()]
    reading: list = rows[0][:-1]
    buttons = {label: Button() for label in TAUGHT}

    learner = id3.Learner("replay", names[:-1], reject_unfamiliar=True)
    learner.clear()  # start afresh at each run
    panel = id3.Panel(learner, lambda: reading, buttons)
    later = []
    for *values, label in rows:
        if label in buttons and learner.counts().get(label, 0) < PRESSES:
            reading[:] = values
            for level in (0, 1):
                buttons[label].level = level
                panel.step()
        else:
            later.append((values, label))
    for _ in range(QUIET_STEPS):
        panel.step()
    print(learner.model)

    print("\nAfter a reboot, on readings that it was not taught:")
    learner = id3.Learner("replay", names[:-1], reject_unfamiliar=True)
    answers: dict = {}
    for values, label in later:
        answers.setdefault(label, []).append(learner.predict(values))
    for label, given in sorted(answers.items()):
        right, unknown = given.count(label), given.count(None)
        print(
            "%-8s %2d right, %2d wrong, %2d I don't know"
            % (label, right, len(given) - right - unknown, unknown)
        )


main()
