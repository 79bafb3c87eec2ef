"""A model that is taught one reading at a time, and keeps what it knows on flash."""

import sys

from ..base import files, memory
from ..base.errors import check_count, check_names, refuse
from ..base.untidy import fold
from ..tree import load
from ..viper import const
from . import values
from .log import WORDS, Log, class_of

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator

    from ..base.steps import Progress
    from ..data.table import Table
    from ..tree import Tree

LOG_SUFFIX = ".samples"
MODEL_SUFFIX = ".id3"
_HABITS_SUFFIX = const(".habits")

_OPTIONS = ("features", "max_samples", "reject_unfamiliar", "min_confidence", "label_type")
_ALONE = sys.implementation.name == "micropython"  # no other program writes to a board's files


class Learner:
    """Keeps samples in `path`.samples and the model in `path`.id3, and carries on from them if they exist.

    `features` names the values of a row; it can be left out once they exist. With `max_samples`, a new
    sample then pushes out the oldest of the most common label. The next two options are `predict`'s defaults.
    `label_type=float` learns a number, as does a first label that is a float.
    """

    _model: "Tree | None"
    _ranges: "Any"  # what `reject_unfamiliar` needs, once it has been used
    _habits: "Any"
    _seal: "bytes | None"  # the end of the model's file, which is its CRC
    _writes: int  # `files.writes` when that was last compared

    def __init__(
        self,
        path: "Any",
        features: "Iterable[str] | None" = None,
        max_samples: "int | None" = None,
        reject_unfamiliar: "bool | float" = False,
        min_confidence: float = 0,
        label_type: "Any" = None,
        **unknown: "Any",
    ) -> None:
        check_names(unknown, _OPTIONS, "Learner")
        check_count("max_samples", max_samples, 1, 1 << 29)
        if label_type not in (None, float):
            refuse("label_type", "float or None", label_type)
        _check_doubts(reject_unfamiliar, min_confidence)
        path = stem_of(str(path))
        self.max_samples = max_samples
        self.reject_unfamiliar = reject_unfamiliar
        self.min_confidence = min_confidence
        self.label_type = label_type
        self.model_path = path + MODEL_SUFFIX
        self._habits_path = path + _HABITS_SUFFIX
        self._unload()
        self._log = Log(path + LOG_SUFFIX, None if features is None else values.feature_names(features))
        if self._log.size < 0:
            # Only a model can show that the name is taken, or supply the features.
            model = self._read_model()
            if features is None:
                if not model:
                    raise ValueError("nothing has been taught as %s yet: give its features" % path)
                self._log = Log(self._log.path, [column.name for column in model.columns])
            self._adopt(model)

    @property
    def features(self) -> "list[str]":
        return list(self._log.features)

    @property
    def label_name(self) -> str:
        name, taken = "label", [fold(feature) for feature in self._log.features]
        while name in taken:
            name = "taught_" + name
        return name

    @property
    def model(self) -> "Tree | None":
        """The tree that `predict` uses, or None before any training."""
        if self._writes != files.writes or not _ALONE:
            writes = files.writes
            if self._ranges:
                self._current_log()
            seal = files.tail(self.model_path)
            if seal != self._seal:
                self._unload()
                self._adopt(self._read_model())
            self._seal, self._writes = seal, writes
        return self._model

    def teach(self, row: "Any", label: "Any") -> None:
        """Add a sample, which is safe on flash when this returns. `predict` knows of it after `train`."""
        log, cap = self._current_log(), self.max_samples or 0
        row = values.clean(row, log.features, log.tally.kinds)
        label = values.clean_label(label, log.tally, self.label_type)
        values.check_room(label, log.tally, cap)
        log.append(row, label, cap)
        if self._ranges:
            self._ranges.add(row, class_of(label))

    def train(self, progress: "Progress" = None, **options: "Any") -> "Tree":
        """Learn from every sample, and replace the saved model. The options are those of `id3.train`."""
        log = self._current_log()
        taught = sum(log.tally.counts)
        if not taught:
            raise ValueError("there are no samples to learn from: teach some first")
        self._unload()  # its RAM is needed, and it can be read again if this fails
        with memory.tidy:  # imported only now, so that predicting loads no reader or grower
            from ..learn.training import train

        with self._table(progress, options.pop("memory", None)) as table:
            model = train(table, progress=progress, **options)
            model.notes = list(model.notes) + table.notes
            if table.row_count < taught:
                model.notes.append("damaged samples left out: %d" % (taught - table.row_count))
        model.save(self.model_path)
        self._adopt(model)
        return model

    def predict(
        self,
        row: "Any",
        reject_unfamiliar: "bool | float | None" = None,
        min_confidence: "float | None" = None,
    ) -> "Any":
        """Return a label, or None before any training.

        With `reject_unfamiliar` a reading unlike the label's samples gives None; a number scales the
        distance allowed. So does a label whose share in `predict_proba` is below `min_confidence`.
        """
        tolerance = self.reject_unfamiliar if reject_unfamiliar is None else reject_unfamiliar
        least = self.min_confidence if min_confidence is None else min_confidence
        if tolerance or least:
            _check_doubts(tolerance, least)
        row = values.in_order(row, self._log.features)
        model = self.model
        if not model:
            return None
        reading = row
        if self._places:
            row = [row[place] for place in self._places]
        label = model.predict(row)
        if least and model.predict_proba(row).get(label, 0) < least:
            return None
        if tolerance:
            if not self._ranges:
                from .familiar import Habits, Ranges

                samples = ((row, class_of(label)) for row, label in self.samples())
                self._habits = Habits(self._habits_path, model, self._seal, self._log)
                self._ranges = Ranges(model, self._places or range(len(row)), samples)
            if not (
                self._ranges.admit(row, class_of(label), tolerance)
                and self._habits.admit(reading, label, tolerance)
            ):
                return None
        return label

    def undo(self) -> "tuple[list[Any], Any] | None":
        """Take back the latest sample and return it as (row, label), or None if there is none."""
        self._ranges = None
        return self._current_log().undo()

    def forget(self, label: "Any") -> int:
        """Remove every sample of a label, and return how many there were."""
        log = self._current_log()
        label = values.clean_label(label, log.tally, self.label_type)
        before = log.tally.count(label)
        if before:
            self._ranges = None
            log.rewrite(lambda _, taught: taught == label)
        return before - log.tally.count(label)

    def clear(self) -> None:
        """Remove the samples and the model. This needs no free space."""
        self._unload()
        for path in (self._current_log().path, self.model_path, self._habits_path):
            # First, or it would be taken for the survivor of a power cut.
            files.remove(path + files.PENDING)
            files.remove(path)

    def counts(self) -> "dict[Any, int]":
        """Return the number of samples of each label; of numbers, their count under `label_name`."""
        tally = self._current_log().tally
        names = [self.label_name if label is float else label for label in tally.labels]
        return {name: count for name, count in zip(names, tally.counts) if count}

    def samples(self) -> "Iterator[tuple[list[Any], Any]]":
        """Yield each sample as (row, label), oldest first."""
        return (sample for _, _, sample in self._current_log().kept())

    def _current_log(self) -> Log:
        if self._log.refresh():
            self._ranges = None
        return self._log

    def _table(self, progress: "Progress", budget: "int | None") -> "Table":
        with memory.tidy:
            from ..data.table import Table

        log = self._log
        names, tally = log.features + [self.label_name], log.tally
        words: dict[Any, Any] = {index: () for index, kind in enumerate(tally.kinds) if kind == WORDS}
        label_type = float if float in tally.labels else None
        if not label_type:  # as levels, labels stay classes, and apart however alike they are
            words[-1] = [label for label, count in zip(tally.labels, tally.counts) if count]
        rows = (row + [label] for _, _, (row, label) in log.kept())
        table = Table(names, rows, progress, categorical=words, label_type=label_type, memory=budget)
        table.source.close()  # the rows as they were collected
        # Or a reading which happened to rise as it was taught would be taken for a row number.
        table.as_given = range(len(table.columns))
        return table

    def _unload(self) -> None:
        self._model = self._ranges = self._habits = self._seal = None
        self._writes = -1

    def _read_model(self) -> "Tree | None":
        try:
            return load(self.model_path)
        except OSError:
            if files.size_of(self.model_path) >= 0:
                raise
            return None

    def _adopt(self, model: "Tree | None") -> None:
        """A model trained from a CSV file may lack columns, order them differently, and have text labels."""
        if model:
            names = [fold(_unguarded(name)) for name in self._log.features]
            wanted = [fold(_unguarded(column.name)) for column in model.columns]
            if not all([name in names for name in wanted]):
                raise ValueError(
                    "%s is a model of %s, not of %s"
                    % (self.model_path, ", ".join([c.name for c in model.columns]), ", ".join(self.features))
                )
            self._places = None if wanted == names else [names.index(name) for name in wanted]
            taught = self._current_log().tally.labels
            by_text = {_unguarded(label): label for label in taught}
            model.labels = [
                label if label in taught else by_text.get(_unguarded(label), label) for label in model.labels
            ]
        self._model, self._seal = model, files.tail(self.model_path)


def stem_of(path: str) -> str:
    """The name of either file stands for the Learner too."""
    for suffix in (LOG_SUFFIX, MODEL_SUFFIX):
        if path.endswith(suffix):
            return path[: -len(suffix)]
    return path


def _unguarded(label: "Any") -> str:
    """Return what stays of a name in a CSV file, where an apostrophe may guard it."""
    return str(label).lstrip("'")


def _check_doubts(tolerance: "Any", least: "Any") -> None:
    if tolerance and not (isinstance(tolerance, (bool, int, float)) and tolerance > 0):
        refuse("reject_unfamiliar", "True, False or a positive number", tolerance)
    if least and not (isinstance(least, (int, float)) and 0 < least <= 1):
        refuse("min_confidence", "from 0 to 1", least)
