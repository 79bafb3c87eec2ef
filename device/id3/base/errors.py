"""The error for data that cannot be read, and the wording of every complaint about an option."""

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

as_flags = False  # the command sets this, so that messages name options as its user types them


class DataError(ValueError):
    """Bad data. `cause` says what is wrong; `path`, `line` and `column` say where, or are None."""

    def __init__(
        self, cause: str, path: "str | None" = None, line: "int | None" = None, column: "str | None" = None
    ) -> None:
        place = [path] if path else []
        if line:
            place.append(("line %d" if path else "row %d") % line)
        if column is not None:
            place.append("column '%s'" % column)
        super().__init__(", ".join(place) + ": " + cause if place else cause)
        self.cause = cause
        self.path = path
        self.line = line
        self.column = column


def option(name: str, value: "Any" = None) -> str:
    """Return an option as a message should show it: `max_depth=3`, or `--max-depth 3` for the command."""
    is_type = isinstance(value, type)
    if is_type:
        value = value.__name__
    if as_flags:
        if value is False:
            name, value = "no_" + name, None
        return "--" + name.replace("_", "-") + ("" if value is None else " %s" % (value,))
    return name + "=" + ("" if value is None else value if is_type else repr(value))


def check_names(given: "Any", known: "Any", owner: str) -> None:
    """Refuse the first of the options `given` that `owner` does not take."""
    for name in sorted(given):
        if name not in known:
            names = ", ".join([_bare(name) for name in sorted(known)])
            raise ValueError("%s has no option %s; it has %s" % (owner, _bare(name), names or "none"))


def check_count(name: str, value: "Any", least: int, most: "int | None" = None) -> None:
    """Refuse anything but None or a whole number in range."""
    if value is not None and not (
        isinstance(value, int) and value is not True and least <= value <= (most or value)
    ):
        refuse(name, "a whole number from %d %s" % (least, "to %d" % most if most else "up"), value)


def check_choice(name: str, value: "Any", choices: "Any") -> None:
    """Refuse anything but None or one of `choices`."""
    if value is not None and value not in tuple(choices):
        refuse(name, "one of " + ", ".join(sorted(choices)), value)


def refuse(name: str, expected: str, value: "Any") -> None:
    raise ValueError("%s must be %s, not %r" % (_bare(name), expected, value))


def _bare(name: str) -> str:
    return option(name).rstrip("=")
