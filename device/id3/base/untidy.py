"""What the core leaves out to stay small: dicts as rows, other spellings, numbers as text, and mistakes."""

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..columns import Column
    from ..tree import Tree

_NUMBER = const(0)
_CODED = const(2)
_UNUSED = const(3)
_UNSEEN = const(255)


def trim(text: str) -> str:
    """Return text without the ASCII spaces around it. CPython's own `strip` takes more than a board's."""
    return text.strip(" \t\n\r\v\f")


def fold(text: str) -> str:
    """Return the form in which words are compared: trimmed, and lower-case unless one letter long."""
    data = text.encode().strip()  # bytes, so that CPython too folds ASCII alone
    return (data.lower() if len(data) > 1 else data).decode()


def spelling_of(label: "Any") -> str:
    """Return a label as a model file has it: after a letter for its type."""
    if isinstance(label, str):
        return "s" + label
    return ("b" if isinstance(label, bool) else "i") + str(int(label))


def tidy(tree: "Tree", row: "Any") -> "list[Any]":
    """Return the row as a list whose numbers are floats, integers or None; or say what is wrong with it."""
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
    return [
        _number(column, value) if column.kind == _NUMBER else value for column, value in zip(columns, row)
    ]


def code_of(column: "Column", value: "Any") -> int:
    """Return the code of a value that is not spelled exactly as any of a column's categories."""
    if isinstance(value, str):
        return _code_of_word(column, value)
    if value is None or value != value:
        return 0
    code = _code_of_word(column, str(value))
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

        return _code_of_word(column, text_of(key_of(value)))
    if column.kind == _CODED and 0 <= whole < len(column.categories):
        return whole + 1
    return column.codes.get(str(whole)) or _code_of_word(column, str(whole) + ".0")


def _code_of_word(column: "Any", word: str) -> int:
    code = column.codes.get(trim(word))
    if code:
        return code
    folded: dict[str, int]
    count, folded = getattr(column, "_folded", (-1, {}))
    if count != len(column.categories):
        count = len(column.categories)
        # Backwards, so that of two categories that fold alike the first is kept.
        folded = {fold(column.categories[code - 1]): code for code in range(count, 0, -1)}
        column._folded = count, folded  # only once it is whole: Ctrl-C or a thread may come between
    word = fold(word)
    return 0 if word in "?" else folded.get(word, _UNSEEN)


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
    if column.kind == _UNUSED:
        return None
    raise ValueError("the row has no '%s'; give None for a missing value" % column.name)


def _number(column: "Column", value: "Any") -> "Any":
    if value is None or (isinstance(value, (int, float)) and -1e38 < value < 1e38):
        return value
    from .keys import float_of, key_of, key_of_text

    try:
        key = key_of_text(trim(value).encode()) if isinstance(value, str) else key_of(value)
    except (TypeError, ValueError):
        key = None
    if key is None:
        raise ValueError("column '%s' takes numbers, not %r" % (column.name, value))
    return float_of(key) if key else None
