"""Decision trees that a microcontroller learns for itself.

Each part is imported on first use, so a board that only predicts never pays for the learners.
"""

__version__ = "0.1.0"

# One string a module: a dict of names would cost a board 600 bytes more.
_EXPORTS = """
tree Tree load from_bytes
table Table read_csv
column_files read_columns
training train
evaluation evaluate predictions
validation cross_validate hold_out learning_curve
measures entropy gini gains
insight importance precision_recall
learner Learner
window Window
panel Panel
errors DataError
asynchronous read_csv_async train_async
"""


def __getattr__(name):  # type: ignore[no-untyped-def]
    for line in _EXPORTS.split("\n"):
        names = line.split()
        if name in names[1:]:
            value = globals()[name] = getattr(_part(names[0]), name)
            return value
    # MicroPython asks here for the module in `from id3 import nodes`, and does not try again.
    try:
        return _part(name)
    except ImportError as error:
        raise AttributeError("module 'id3' has no attribute '%s' (%s)" % (name, error))


def _part(name):  # type: ignore[no-untyped-def]
    if name in ("tree", "_memory"):  # a board that only predicts does without `_memory`
        return __import__("id3." + name, None, None, ("",))
    return _part("_memory").import_compactly(name)
