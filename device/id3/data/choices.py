"""The options that pick columns or give their types. Loaded only when one is set."""

from ..errors import DataError
from ..untidy import fold
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .table import Table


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


def choose(
    names: "list[str]",
    path: "str | None",
    label: "str | int" = -1,
    categorical: "Any" = (),
    numeric: "Any" = (),
    ignore: "Any" = (),
) -> "tuple[list[int], dict[int, Any]]":
    """Return the fields to read, the label last, and by slot None for numbers or the categories known."""
    target: Any = None if label is False else position(names, label, path)
    skipped = {position(names, name, path) for name in _listed(names, ignore)}
    fields = [field for field in range(len(names)) if field != target and field not in skipped]
    if not fields:
        raise DataError("there is no column besides the label", path)
    fields.append(target)
    declared: dict[int, Any] = {len(fields) - 1: ()}
    for given, levels in ((categorical, ()), (numeric, None)):
        for name in _listed(names, given):
            field = position(names, name, path)
            if field in fields and (levels is not None or field != target):
                known = _distinct(given[name], name, field == target) if isinstance(given, dict) else levels
                declared[fields.index(field)] = known
    return fields, declared


def typed_classes(table: "Table", label_type: "Any", path: "str | None") -> "list[Any]":
    try:
        classes = [label_type(name) for name in table.classes]
    except ValueError:
        classes = []
    if len(set(classes)) != len(table.classes) or not all([isinstance(name, (str, int)) for name in classes]):
        cause = "label_type must turn each label into its own integer or text: " + ", ".join(
            table.classes[:8]
        )
        raise DataError(cause, path, None, table.label_name)
    return classes


def _listed(names: "list[str]", given: "Any") -> "Any":
    """One column, several, or True for all."""
    if given is None or isinstance(given, bool):
        return range(len(names) if given else 0)
    return [given] if isinstance(given, (str, int)) else given


def _distinct(levels: "Any", name: "Any", is_label: bool) -> "list[str]":
    levels = [str(level) for level in levels or ()]
    if len({fold(level) for level in levels} - {"", "?"}) != len(levels) or len(levels) > 254 + is_label:
        raise DataError("its levels need different names, none blank or ?, and at most 254", None, None, name)
    return levels
