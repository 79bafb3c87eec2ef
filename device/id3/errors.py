"""The error for data that cannot be read."""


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
