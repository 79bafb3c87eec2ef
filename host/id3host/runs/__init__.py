"""Training, scoring and predicting, in CPython or on a board: the commands without their options."""

from id3host.runs.accuracy import Accuracy, Decision, by_size, score_model, train_and_test, validate
from id3host.runs.models import Model, load_model, open_for, predict, prune, say_notes, wanted_by
from id3host.runs.runner import Runner, TimedOut, open_runner
from id3host.runs.training import train

__all__ = [
    "Accuracy",
    "Decision",
    "Model",
    "Runner",
    "TimedOut",
    "by_size",
    "load_model",
    "open_for",
    "open_runner",
    "predict",
    "prune",
    "say_notes",
    "score_model",
    "train",
    "train_and_test",
    "validate",
    "wanted_by",
]
