"""Teaching by push buttons: the loop that a board with no PC runs."""

import time

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from .learner import Learner

_STEP_SECONDS = 0.05  # longer than a button bounces
QUIET_STEPS = const(20)  # training waits for a pause, since it would miss presses


class Panel:
    """A press of `buttons[label]` teaches what `read()` returns, and one of `undo` takes it back.

    Buttons read 0 while pressed. `led` is lit from a press until the model has learned it, and then
    while the reading has a label. `report` is given a line of text for each event.
    """

    def __init__(
        self,
        learner: "Learner",
        read: "Callable[[], Any]",
        buttons: "dict[Any, Any]",
        undo: "Any" = None,
        led: "Any" = None,
        report: "Callable[[str], object]" = print,
    ) -> None:
        self.learner = learner
        self.read = read
        self.led = led
        self.report = report
        self.label: Any = None
        self._buttons = list(buttons.items()) + ([(None, undo)] if undo else [])
        self._held = [not pin.value() for _, pin in self._buttons]  # one stuck down teaches nothing
        self._wait = int(bool(learner.counts()) and not learner.model)  # the power went before training

    def run(self) -> None:
        while True:
            self.step()
            time.sleep(_STEP_SECONDS)

    def step(self) -> "Any":
        """Look at the buttons and the sensor once, and return the reading's label or None."""
        for index, (label, pin) in enumerate(self._buttons):
            held, self._held[index] = self._held[index], not pin.value()
            if self._held[index] and not held:
                self._press(label)
        if self._wait:
            self._wait -= 1
            if self._wait:
                return None
            self._train()
        label = self.learner.predict(self.read())
        if label != self.label:
            self.label = label
            self.report("I don't know" if label is None else "This is %s" % label)
        self._light(label is not None)
        return label

    def _press(self, label: "Any") -> None:
        if label is None:
            sample = self.learner.undo()
            if not sample:
                return
            self.report("Took back one %s" % sample[1])
        else:
            self.learner.teach(self.read(), label)
            self.report("Taught %s" % label)
        self._wait = QUIET_STEPS
        self._light(True)

    def _train(self) -> None:
        samples = sum(self.learner.counts().values())
        if samples:
            self.learner.train()
            self.report("Trained on %d sample%s" % (samples, "s" * (samples > 1)))
        else:
            self.learner.clear()  # or it would go on giving the label that was taken back

    def _light(self, on: bool) -> None:
        if self.led:
            self.led.value(on)
