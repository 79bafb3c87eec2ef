"""Checks what a Learner is given, so that nothing enters the log that training would refuse."""

import struct

from ..base.errors import option
from ..base.untidy import fold
from ..viper import const
from .log import NUMBERS, WORDS, kind_of

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .log import Tally

_MOST_FEATURES = const(1023)  # the label is a column too
_MOST_CLASSES = const(255)
_MOST_SAMPLES = const(1_000_000)
_LONGEST_TEXT = const(255)


def feature_names(features: "Any") -> "list[str]":
    names = [] if isinstance(features, (str, int)) else list(features)
    if not 1 <= len(names) <= _MOST_FEATURES or not all([isinstance(n, str) and n.strip() for n in names]):
        raise ValueError("features must be a list of 1 to %d names, such as ['r', 'g', 'b']" % _MOST_FEATURES)
    names = [_text(name, "a feature's name") for name in names]
    if len({fold(name) for name in names}) < len(names):
        raise ValueError("each feature needs a name of its own: " + ", ".join(names))
    return names


def in_order(row: "Any", features: "list[str]") -> "Any":
    """Return a row's values in the order of `features`."""
    if isinstance(row, dict):
        if not all([name in row for name in features]):
            row = {fold(str(name)): value for name, value in row.items()}
            for name in features:
                if fold(name) not in row:
                    raise ValueError("the row has no '%s'; give None for a missing value" % name)
            features = [fold(name) for name in features]
        return [row[name] for name in features]
    try:
        length = -1 if isinstance(row, str) else len(row)
    except TypeError:
        length = -1
    if length != len(features):
        raise ValueError("a row needs one value for each of %s, not %r" % (", ".join(features), row))
    return row


def clean(row: "Any", features: "list[str]", kinds: bytearray) -> "list[Any]":
    """Return the row as the log will give it back: whole numbers, float32 values, words and None."""
    values = list(in_order(row, features))
    for index, value in enumerate(values):
        kind = kinds[index]
        if type(value) is int and kind != WORDS and _fits(value):
            continue
        name = features[index]
        cleaned = _word(value, name, kind) if isinstance(value, str) else _number(value, name)
        if kind | kind_of(cleaned) == NUMBERS | WORDS:
            held = "numbers" if kind == NUMBERS else "words"
            raise ValueError("'%s' has been taught as %s, so it cannot be %r" % (name, held, value))
        values[index] = cleaned
    return values


def clean_label(label: "Any", tally: "Tally", label_type: "Any") -> "Any":
    """Return a label as the log will give it back. If the first is a float, all are numbers to predict."""
    if float in tally.labels or label_type is float or (isinstance(label, float) and not tally.labels):
        if tally.labels not in ([], [float]):
            raise ValueError("this Learner was taught classes, not numbers; clear it, or use another name")
        number = None if isinstance(label, str) else _number(label, "label")
        if number is None or number - number:  # infinite
            raise ValueError("this Learner predicts a number, so a label cannot be %r" % (label,))
        return _number(float(number), "label")
    if isinstance(label, str):
        label = _text(label, "a label")
    elif isinstance(label, float) and label % 1 == 0:
        label = int(label)
    elif not isinstance(label, (int, bool)) and hasattr(label, "__index__"):
        label = label.__index__()
    if not isinstance(label, (str, int, bool)) or label in ("", "?"):
        hint = "; a new Learner with %s learns numbers" % option("label_type", float)
        raise ValueError(
            "a label is a word or a whole number, not %r%s" % (label, hint * isinstance(label, float))
        )
    for known in tally.labels:
        if known == label:
            return known
        if str(known) == str(label):
            raise ValueError("the label %r has been taught as %r; keep to one form" % (label, known))
    return label


def check_room(label: "Any", tally: "Tally", cap: int) -> None:
    classes = len([count for count in tally.counts if count]) + (not tally.count(label))
    if classes > _MOST_CLASSES:
        raise ValueError("a Learner takes at most %d labels; forget one first" % _MOST_CLASSES)
    if 0 < cap < classes:
        raise ValueError("max_samples=%d leaves no room for %d labels" % (cap, classes))
    if sum(tally.counts) >= _MOST_SAMPLES and not 0 < cap <= _MOST_SAMPLES:
        raise ValueError("a Learner takes at most %d samples; set max_samples" % _MOST_SAMPLES)


def _text(text: str, what: str) -> str:
    data = text.encode().strip()
    if len(data) > _LONGEST_TEXT or (data and min(data) < 9):
        raise ValueError("%s must be at most %d bytes, with no control characters" % (what, _LONGEST_TEXT))
    return data.decode()


def _word(value: str, name: str, kind: int) -> "Any":
    text = _text(value, "the value of '%s'" % name)
    if text in "?":
        return None
    if kind == WORDS or not (kind or kind_of(text)):
        return text
    if len(text) > 7 and text.encode().isdigit():  # more digits than a float32 holds
        return _number(int(text), name)
    from ..base.keys import float_of, key_of_text

    key = key_of_text(text.encode())
    return text if key is None else float_of(key) if key else None


def _fits(whole: int) -> bool:
    return whole >> 63 in (0, -1)


def _number(value: "Any", name: str) -> "Any":
    if value is None or value != value:
        return None
    if not isinstance(value, bool) and (isinstance(value, int) or hasattr(value, "__index__")):
        if not _fits(int(value)):
            raise ValueError("'%s' takes whole numbers of up to 63 bits; give longer codes as text" % name)
        return int(value)
    try:
        return struct.unpack("<f", struct.pack("<f", float(value + 0)))[0]  # + 0 refuses bytes
    except OverflowError:
        return float("inf" if value > 0 else "-inf")
    except (TypeError, ValueError):
        raise ValueError("'%s' takes a number, text or None, not %r" % (name, value))
