"""The end of every Python export: it reads raw values as the library does."""

import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAN = float("nan")


def read(row: "Any", columns: "Any", tested: "Any") -> "dict[str, Any]":
    """Return the tested values by name: numbers with NaN for missing, categories with None."""
    if isinstance(row, dict):
        loosely = {fold(str(name)): name for name in row}
        try:
            row = {name: row[name if name in row else loosely[fold(name)]] for name in tested}
        except KeyError as error:
            raise ValueError("the row has no '%s'; give None for a missing value" % error.args[0])
    elif isinstance(row, str) or len(row) != len(columns):
        raise ValueError("a row is a dict, or a list of %d values: %s" % (len(columns), ", ".join(columns)))
    else:
        row = dict(zip(columns, row))
    values = {}
    for name, known in tested.items():
        try:
            values[name] = category(row[name], known) if known else number(row[name])
        except (TypeError, ValueError):
            raise ValueError("column '%s' cannot take %r" % (name, row[name]))
    return values


def fold(text: str) -> str:
    data = text.encode().strip()
    return (data.lower() if len(data) > 1 else data).decode()


def category(value: "Any", known: "dict[Any, str]") -> "str | None":
    """Return a category as the model spells it, or "" if the model never saw it."""
    if value is None or value != value or fold(str(value)) in ("", "?"):
        return None
    spellings: list[Any] = [fold(str(value))]
    if not isinstance(value, str):
        whole = abs(value) < 1e38 and value == int(value)
        spellings += [int(value), "%d" % value, "%d.0" % value] if whole else [str(number(value))]
    for spelling in spellings:
        if spelling in known:
            return known[spelling]
    return ""


def number(value: "Any") -> float:
    """Round to float32, as in training; then prefer a short decimal, so that 2.45 equals the literal 2.45."""
    if isinstance(value, int) and -1000000 < value < 1000000:
        return value
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "?", "na")):
        return NAN
    try:
        packed = struct.pack("<f", float(value))
    except OverflowError:
        return float("-inf" if str(value).strip()[0] == "-" else "inf")
    exact = struct.unpack("<f", packed)[0]
    short = float("%.6g" % exact)
    return short if struct.pack("<f", short) == packed else exact


def bits(pattern: int) -> float:
    """Return the float32 with these bits: boards do not read long decimals exactly."""
    return number(struct.unpack("<f", struct.pack("<I", pattern))[0])
