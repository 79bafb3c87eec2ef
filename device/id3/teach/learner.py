"""A model that is taught one reading at a time, and keeps what it knows on flash."""

from .. import files as _files
from ..tree import fold, load
from ..viper import const
from . import values as _values
from .log import Log

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator

    from ..steps import Progress
    from ..tree import Tree

LOG_SUFFIX = ".samples"
MODEL_SUFFIX = ".id3"


class Learner:
    """Keeps samples in `path`.samples and the model in `path`.id3, and carries on from them if they exist.

    `features` names the values of a row; it can be left out once they exist. With `max_samples`, a new
    sample then pushes out the oldest of the most common label. The last two options are `predict`'s defaults.
    """

    def __init__(
        self,
        path: "Any",
        features: "Iterable[str] | None" = None,
        max_samples: "int | None" = None,
        reject_unfamiliar: "bool | float" = False,
        min_confidence: float = 0,
    ) -> None:
        if max_samples is not None and not (type(max_samples) is int and 0 < max_samples < 1 << 29):
            raise ValueError("max_samples must be a whole number from 1 up, not %r" % (max_samples,))
        _check_doubts(reject_unfamiliar, min_confidence)
        path = stem_of(str(path))
        self.max_samples = max_samples
        self.reject_unfamiliar = reject_unfamiliar
        self.min_confidence = min_confidence
        self.model_path = path + MODEL_SUFFIX
        self._ranges: Any = None  # what `reject_unfamiliar` needs, once it has been used
        self._unload()
        self._log = Log(path + LOG_SUFFIX, None if features is None else _values.feature_names(features))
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
        if not self._loaded:
            self._adopt(self._read_model())
        return self._model

    def teach(self, row: "Any", label: "Any") -> None:
        """Add a sample, which is safe on flash when this returns. `predict` knows of it after `train`."""
        log, cap = self._current_log(), self.max_samples or 0
        row = _values.clean(row, log.features, log.tally.kinds)
        label = _values.known_label(label, log.tally)
        _values.check_room(label, log.tally, cap)
        log.append(row, label, cap)
        if self._ranges:
            self._ranges.add(row, label)

    def train(self, progress: "Progress" = None, **options: "Any") -> "Tree":
        """Learn from every sample, and replace the saved model. The options are those of `id3.train`."""
        from .retrain import retrain

        self._unload()  # its RAM is needed, and it can be read again if this fails
        model = retrain(self._current_log(), self.label_name, progress, options)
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
        row = _values.in_order(row, self._log.features)
        model = self._model or self.model
        if not model:
            return None
        if self._places:
            row = [row[place] for place in self._places]
        label = model.predict(row)
        if least and model.predict_proba(row).get(label, 0) < least:
            return None
        if tolerance:
            if not self._ranges:
                from .familiar import Ranges

                self._ranges = Ranges(model, self._places or range(len(row)), self.samples())
            if not self._ranges.admit(row, label, tolerance):
                return None
        return label

    def undo(self) -> "tuple[list[Any], Any] | None":
        """Take back the latest sample and return it as (row, label), or None if there is none."""
        self._ranges = None
        return self._current_log().undo()

    def forget(self, label: "Any") -> int:
        """Remove every sample of a label, and return how many there were."""
        log = self._current_log()
        label = _values.known_label(label, log.tally)
        count = log.tally.count(label)
        if count:
            self._ranges = None
            log.rewrite(lambda _, taught: taught == label)
        return count

    def clear(self) -> None:
        """Remove the samples and the model. This needs no free space."""
        self._unload()
        for path in (self._current_log().path, self.model_path):
            _files.remove(
                path + _files.PENDING
            )  # first, or it would be taken for the survivor of a power cut
            _files.remove(path)

    def counts(self) -> "dict[Any, int]":
        """Return the number of samples of each label."""
        tally = self._current_log().tally
        return {label: count for label, count in zip(tally.labels, tally.counts) if count}

    def samples(self) -> "Iterator[tuple[list[Any], Any]]":
        """Yield each sample as (row, label), oldest first."""
        return (sample for _, _, sample in self._current_log().kept())

    def _current_log(self) -> Log:
        self._log.refresh()
        return self._log

    def _unload(self) -> None:
        self._model: Tree | None = None
        self._ranges = None
        self._loaded = False

    def _read_model(self) -> "Tree | None":
        try:
            return load(self.model_path)
        except OSError:
            if _files.size_of(self.model_path) >= 0:
                raise
            return None

    def _adopt(self, model: "Tree | None") -> None:
        """A model trained from a CSV file may lack columns, order them differently, and have text labels."""
        if model:
            names = [_values.label_key(name) for name in self._log.features]
            wanted = [_values.label_key(column.name) for column in model.columns]
            if not all([name in names for name in wanted]):
                raise ValueError(
                    "%s is a model of %s, not of %s"
                    % (self.model_path, ", ".join([c.name for c in model.columns]), ", ".join(self.features))
                )
            self._places = None if wanted == names else [names.index(name) for name in wanted]
            taught = self._current_log().tally.labels
            by_key = {_values.label_key(label): label for label in taught}
            model.labels = [
                label if label in taught else by_key.get(_values.label_key(label), label)
                for label in model.labels
            ]
        self._model, self._loaded = model, True


def stem_of(path: str) -> str:
    """The name of either file stands for the Learner too."""
    for suffix in (LOG_SUFFIX, MODEL_SUFFIX):
        if path.endswith(suffix):
            return path[: -len(suffix)]
    return path


def _check_doubts(tolerance: "Any", least: "Any") -> None:
    if tolerance and not (isinstance(tolerance, (bool, int, float)) and tolerance > 0):
        raise ValueError("reject_unfamiliar must be True, False or a positive number, not %r" % (tolerance,))
    if least and not (isinstance(least, (int, float)) and 0 < least <= 1):
        raise ValueError("min_confidence must be from 0 to 1, not %r" % (least,))
