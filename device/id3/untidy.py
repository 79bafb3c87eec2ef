"""Rows to predict that need more than the walk does itself: dicts, numbers as text, and mistakes."""

from .tree import CODED, NUMBER, UNUSED, fold
from .viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .tree import Column, Tree

_UNSEEN = const(255)


def tidy(tree: "Tree", row: "Any") -> "list[Any]":
    """Return the row as a list that the walk takes, or say what is wrong with it."""
    columns = tree.columns
    if isinstance(row, dict):
        row = [_named(row, column) for column in columns]
    elif isinstance(row, str) or not _has_length(row):
        raise ValueError("a row is a list of values or a dict of them by name, not %r" % (row,))
    if len(row) != len(columns):
        names = ", ".join([column.name for column in columns])
        raise ValueError(
            "the row has %d values, but the model takes %d: %s" % (len(row), len(columns), names)
        )
    return [_number(column, value) if column.kind == NUMBER else value for column, value in zip(columns, row)]


def code_of_other(column: "Column", value: "Any") -> int:
    """Return the code of a category that was not given as text."""
    if value is None or value != value:
        return 0
    code = column.code(str(value))
    if code != _UNSEEN:
        return code
    try:
        whole = int(value)
    except OverflowError:
        return _UNSEEN
    except (TypeError, ValueError):
        raise ValueError("column '%s' takes text or numbers, not %r" % (column.name, value))
    if whole != value:
        from .keys import key_of, text_of

        return column.code(text_of(key_of(value)))
    if column.kind == CODED and 0 <= whole < len(column.categories):
        return whole + 1
    code = column.code(str(whole))
    return column.code(str(whole) + ".0") if code == _UNSEEN else code


def _has_length(row: "Any") -> bool:
    try:
        return len(row) >= 0
    except TypeError:
        return False


def _named(row: "dict[Any, Any]", column: "Column") -> "Any":
    if column.name in row:
        return row[column.name]
    wanted = fold(column.name)
    for name in row:
        if fold(str(name)) == wanted:
            return row[name]
    if column.kind == UNUSED:
        return None
    raise ValueError("the row has no '%s'; give None for a missing value" % column.name)


def _number(column: "Column", value: "Any") -> "Any":
    if value is None or (isinstance(value, (int, float)) and -1e38 < value < 1e38):
        return value
    from .keys import float_of, key_of, key_of_text

    try:
        key = key_of_text(value.strip().encode()) if isinstance(value, str) else key_of(value)
    except (TypeError, ValueError):
        key = None
    if key is None:
        raise ValueError("column '%s' takes numbers, not %r" % (column.name, value))
    return float_of(key) if key else None
