"""Long work is a generator that yields after each short step. This runs one to its end."""

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable, Generator

    Steps = Generator[None, None, Any]
    Progress = Callable[["Status"], object] | None


class Status:
    """What `progress=` is given: `done` out of `total`, in the current `stage`.

    One object is updated in place, so that reporting allocates nothing.
    """

    stage = ""
    done = total = 0
    grown = 0, 2, 0  # for advice: the nodes, most branches and trees of the model when it last needed room
    result: "Any" = None  # set at the end, or sooner by work that has a best so far

    def begin(self, stage: str, total: int) -> None:
        self.stage = stage
        self.done = 0
        self.total = total


def run(steps: "Steps", status: Status, progress: "Progress") -> "Any":
    """Return the result of `steps`; after Ctrl-C, the best so far if there is one."""
    try:
        for _ in steps:
            if progress:
                progress(status)
    except KeyboardInterrupt:
        if status.result is None:
            raise
    finally:
        steps.close()
    return status.result
