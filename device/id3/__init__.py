"""Decision trees that a microcontroller learns for itself.

Each part is imported on first use, so a board that only predicts never pays for the learners.
"""

if __file__.endswith(".py") and isinstance(__path__, str):  # source, on MicroPython
    from . import importer  # noqa: F401

from .tree import Tree, from_bytes, load  # noqa: F401

__version__ = "0.2.0"

# One string a module: a dict of names would cost a board 600 bytes more.
_EXPORTS = """
errors DataError
data.table Table read_csv
data.column_files read_columns
data.window Window
learn.training train
learn.asynchronous read_csv_async train_async
score.evaluation evaluate predictions
score.validation cross_validate hold_out learning_curve
score.measures entropy gini gains
score.insight importance precision_recall
teach.learner Learner
teach.panel Panel
"""


def __getattr__(name):  # type: ignore[no-untyped-def]
    for line in _EXPORTS.split("\n"):
        names = line.split()
        if name in names[1:]:
            from .memory import import_compactly

            value = globals()[name] = getattr(import_compactly(names[0]), name)
            return value
    # MicroPython asks here for the module in `from id3 import keys`, and does not try again.
    try:
        return __import__("id3." + name, None, None, ("",))
    except ImportError as error:
        raise AttributeError("module 'id3' has no attribute '%s' (%s)" % (name, error))
