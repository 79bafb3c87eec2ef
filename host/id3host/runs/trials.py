"""Where the trees of a validation grow: in this process, on all the computer's cores, or on a board.

The library chooses the rows here in every case, so that a board needs heap for one job at a time.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from multiprocessing import TimeoutError as TooSlow
from typing import Any

from id3.score.evaluation import Score
from id3.score.folds import members
from id3.score.validation import trial_of
from id3host.console.errors import naming_flags
from id3host.console.progress import Show
from id3host.files import Data
from id3host.runs.models import Model, answers, stage_note
from id3host.runs.runner import Runner, ShortOfMemory
from id3host.runs.training import Training

_BATCH = 10
_WORTH_SECONDS = 2.5  # starting the other processes takes about one


@dataclass
class Spreader:
    """The `spread_out` of `id3.cross_validate`. `on_row` is as the library's."""

    runner: Runner
    data: Data
    options: Mapping[str, Any]
    bar: Show
    total: int
    on_row: Callable[[int, Any, Any], None] | None
    training: Training | None = None
    done = heap = 0

    def __call__(self, examiner: Any, splits: Iterable[Any], count: int) -> Iterator[Any]:
        for result in (self._on_board if self.runner.board else self._here)(examiner, iter(splits), count):
            self.done += 1
            yield result

    def show(self, stage: str, _done: int = 0, _total: int = 0, *best: int) -> None:
        self.runner.time_left()
        self.bar(self.done, self.total, stage_note(stage, *best))

    def _here(self, examiner: Any, splits: Iterator[Any], count: int) -> Iterator[Any]:
        """Start in this process, and go on in others once the trees that are left would repay them."""
        alone = self.on_row or "memory" in self.options  # neither a callback nor a scratch file can travel
        for done, split in enumerate(splits, 1):
            started = time.process_time()
            yield examiner.examine(split, lambda status: self.show(status.stage), self.on_row)
            left = count - done
            if not alone and left > 1 and (time.process_time() - started) * left > _WORTH_SECONDS:
                yield from self._on_all_cores(examiner, splits)

    def _on_all_cores(self, examiner: Any, splits: Iterator[Any]) -> Iterator[Any]:
        from joblib import Parallel, delayed

        parallel = Parallel(-1, return_as="generator", timeout=self.runner.time_left(), max_nbytes=None)
        try:
            yield from parallel(delayed(_examine)(examiner, split) for split in splits)
        except TooSlow:
            self.runner.time_left()
            raise

    def _on_board(self, examiner: Any, splits: Iterator[Any], count: int) -> Iterator[Any]:
        """Train several trees and then score them, since the board is reset between the two."""
        training = self.training = self.training or Training(
            self.runner, self.data, self.options, self.show, examiner.without, examiner.table
        )
        waiting: list[Any] = []
        while waiting := [*waiting, *islice(splits, _BATCH - len(waiting))]:
            for model in training.models([bytes(train) for train, _ in waiting]):
                score, test = Score(model.tree.labels, examiner.centre), bytes(waiting.pop(0)[1])
                test_us, heap = score_into(
                    score, self.runner, model, self.data, test, self._teller(test), self.show
                )
                self.heap = max(self.heap, heap, model.heap or 0)
                times = model.read_us, model.train_us, test_us
                yield trial_of(score, model.rows, model.tree.node_count, *times), score, model.tree

    def _teller(self, mask: bytes) -> Callable[[Any, Any], None] | None:
        on_row, indices = self.on_row, members(mask)
        return (lambda prediction, answer: on_row(next(indices), prediction, answer)) if on_row else None


def score_into(
    score: Score,
    runner: Runner,
    model: Model,
    data: Data,
    keep: bytes | None,
    on_row: Callable[[Any, Any], None] | None,
    show: Callable[..., None],
    stream: bool = False,
) -> tuple[int, int]:
    """Have the runner score the rows in a bit mask, or all. Return the microseconds and the heap.

    It reads the file itself, unless told to `stream` or it has no room: it is then sent the rows to answer.
    """
    label = None if data.label else score.labels[0]
    found: list[tuple[Any, Any]] = []

    def on_answer(prediction: Any, cells: list[str]) -> None:
        answer = score.labels[score.index(label or cells[-1])] if score.labels else float(cells[-1])
        score.add_row(prediction, answer)
        if on_row:
            on_row(prediction, answer)

    if not (stream or runner.streams):
        arguments = model.on(runner), runner.put_data(data), keep, score.centre, label, bool(on_row)
        try:
            sums, test_us, heap = runner.call(
                "score", *arguments, about=data, on_event=found.extend, on_progress=show
            )
        except ShortOfMemory:
            runner.streams = True
        else:
            score.add(*sums)
            for row in found:
                assert on_row
                on_row(*row)
            return test_us, heap
    return answers(runner, model, data, on_answer, keep and set(members(keep)))


def _examine(examiner: Any, split: Any) -> Any:
    with naming_flags():
        return examiner.examine(split)
