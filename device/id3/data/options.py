"""The options for reading, and what each asks for. A table read with none does not load this."""

from array import array

from ..base.errors import DataError, check_count, check_names, option, refuse
from ..base.keys import INFINITY, ZERO, integers, nearest_short
from ..base.memory import LEAST
from ..base.untidy import fold
from ..viper import const, micropython, ptr8, ptr32

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..columns import Column

OPTIONS = ("label", "ignore", "categorical", "numeric", "bins", "label_type", "keep", "memory")

_GUARD_BITS = const(24)


def check(options: "dict[str, Any]", owner: str) -> None:
    check_names(options, OPTIONS, owner)
    check_count("bins", options.get("bins"), 2, 254)
    check_count("memory", options.get("memory"), LEAST)
    label, label_type, keep = options.get("label", -1), options.get("label_type"), options.get("keep")
    if label is not False and (label is True or not isinstance(label, (str, int))):
        refuse("label", "a column's name or position, or False", label)
    if not (label_type is None or callable(label_type)):
        refuse("label_type", "int, str or float", label_type)
    if not (keep is None or isinstance(keep, (bytes, bytearray, memoryview))):
        refuse("keep", "a bit mask in bytes", keep)


def position(names: "list[str]", name: "str | int", path: "str | None") -> int:
    """Return the index of the column that a name or an index means."""
    if isinstance(name, int):
        if -len(names) <= name < len(names):
            return name % len(names)
    else:
        found = [index for index, candidate in enumerate(names) if candidate == name] or [
            index for index, candidate in enumerate(names) if fold(candidate) == fold(str(name))
        ]
        if len(found) > 1:
            raise DataError(
                "two columns are called '%s'; the header must name each one differently" % name, path
            )
        if found:
            return found[0]
    raise DataError("there is no column %r; the columns are %s" % (name, ", ".join(names)), path)


def choose(source: "Any", options: "dict[str, Any]") -> "tuple[list[Any], dict[int, Any]]":
    """Return the fields to read, the label's or None last; and by slot, the levels or None for numbers."""
    names, path = source.names, source.path
    label = options.get("label", -1)
    target = None if label is False else position(names, label, path)
    skipped = [field for field, _ in _listed(source, options, "ignore")]
    fields: list[Any] = [field for field in range(len(names)) if field != target and field not in skipped]
    if not fields:
        raise DataError("there is no column besides the label", path)
    fields.append(target)
    declared: dict[int, Any] = {}
    for field, levels in _listed(source, options, "categorical"):
        if field in fields:
            levels = [source.spell(level, field == target) for level in levels or ()]
            if len(set(levels) - {"", "?"}) != len(levels) or len(levels) > 254 + (field == target):
                cause = "its levels need different names, none blank or ?, and at most 254"
                raise DataError(cause, None, None, names[field])
            declared[fields.index(field)] = levels
    for field, _ in _listed(source, options, "numeric"):
        if field in fields and field != target:
            declared[fields.index(field)] = None
    if options.get("label_type") and target is not None:
        declared.setdefault(len(fields) - 1, ())
        if options["label_type"] is float:
            declared[len(fields) - 1] = None
    return fields, declared


def _listed(source: "Any", options: "dict[str, Any]", name: str) -> "list[tuple[int, Any]]":
    """Return the fields in an option, which is one column, several, or True for all; each with its levels."""
    given = options.get(name)
    if given is None or isinstance(given, bool):
        given = range(len(source.names) if given else 0)
    try:
        columns: Any = [given] if isinstance(given, (str, int)) else list(given)
    except TypeError:
        columns = [None]
    if None in columns:
        refuse(name, "a column's name or position, or several", given)
    if not isinstance(given, dict):
        given = options[name] = columns  # a generator would be empty the next time
    return [
        (position(source.names, each, source.path), isinstance(given, dict) and given[each])
        for each in columns
    ]


def typed_classes(table: "Any", source: "Any", label_type: "Any") -> "list[Any]":
    """Return the labels that a table's classes stand for."""
    try:
        classes = [word.rstrip("\0") if label_type is str else source.label(word) for word in table.classes]
        classes = [label_type(label) for label in classes] if label_type else classes
        if len(set(classes)) == len(classes) and all(
            [isinstance(each, (str, int, bool)) for each in classes]
        ):
            return classes
    except ValueError:
        pass
    cause = "each class must be its own text or whole number"
    if label_type:
        cause += " under " + option("label_type", label_type)
    raise DataError(cause + ": " + ", ".join(table.classes[:8]), source.path, None, table.label_name)


def equal_cuts(column: "Column", bins: int) -> array:
    """Return the cuts that `bins=` asks for: each just under a short decimal, which opens the next bin."""
    if column.high == INFINITY or column.low == 2 * ZERO - INFINITY:
        raise DataError("equal bins need finite numbers", None, None, column.name)
    (low, high), exponent = integers(column.low, column.high)
    span = (high - low) << _GUARD_BITS
    cuts = array("I")
    for index in range(1, bins if span else 0):
        centre = (low << _GUARD_BITS) + span * index // bins
        key = nearest_short(centre, span // bins >> 10, exponent - _GUARD_BITS) - 1
        if column.low <= key < column.high and (not cuts or key > cuts[-1]):
            cuts.append(key)
    cuts.append(column.high)
    return cuts


def within(outer: "Any", inner: "Any") -> "Any":
    """Return the mask of the rows that `inner` selects from those that `outer` does; None is all."""
    if outer is None or inner is None:
        return outer if inner is None else bytes(inner)
    mask, count = bytearray(len(outer)), 0
    for row in range(8 * len(outer)):
        if outer[row >> 3] >> (row & 7) & 1 and count >> 3 < len(inner):
            mask[row >> 3] |= (inner[count >> 3] >> (count & 7) & 1) << (row & 7)
            count += 1
    return mask


@micropython.viper
def select(values: ptr32, end: int, width: int, keep: ptr8, size: int, row: int) -> int:
    kept = 0
    first = 0
    while first < end and row >> 3 < size:
        if keep[row >> 3] >> (row & 7) & 1:
            for at in range(first, first + width):
                values[kept] = values[at]
                kept += 1
        first += width
        row += 1
    return kept
