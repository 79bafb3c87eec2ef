"""Tables kept as one text file a column, with one integer a line."""

from ..base.errors import DataError
from ..columns import CODED
from ..viper import const
from .table import Table
from .text import open_file

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator


def read_columns(
    attributes: "list[Any]",
    output: "Any",
    names: "list[str] | None" = None,
    levels: "list[Any] | None" = None,
    labels: "list[str] | None" = None,
    **options: "Any",
) -> Table:
    """Read one file of codes for each attribute, and one for the output. Codes count from 0.

    `names` names the attributes, and perhaps the output last; by default the files do. `levels` gives each
    attribute's level names, or None, and `labels` the output's. The model takes codes or level names.
    """
    paths = [str(path) for path in attributes] + [str(output)]
    stems = [path.replace("\\", "/").split("/")[-1].rsplit(".", 1)[0] for path in paths]
    if names is not None and len(names) not in (len(paths) - 1, len(paths)):
        raise ValueError("%d names for %d attributes" % (len(names), len(paths) - 1))
    if levels is not None and len(levels) != len(paths) - 1:
        raise ValueError("%d lists of levels for %d attributes" % (len(levels), len(paths) - 1))
    names = list(names or ()) + stems[len(names or ()) :]
    known: list[Any] = list(levels or [None] * (len(paths) - 1)) + [labels]
    # Only one file is open at a time: a board has few handles.
    columns = [_codes(path, len(given) if given else 254) for path, given in zip(paths, known)]
    for index, codes in enumerate(columns):
        if len(codes) != len(columns[-1]):
            raise DataError(
                "%d values, but %s has %d" % (len(codes), paths[-1], len(columns[-1])), paths[index]
            )
        known[index] = list(known[index] or range(max(codes) + 1))

    def rows() -> "Iterator[list[Any]]":
        for row in range(len(columns[-1])):
            yield [given[codes[row]] for given, codes in zip(known, columns)]

    table = Table(names, rows(), categorical=dict(zip(names, known)), **options)
    for column in table.columns:
        column.kind = CODED
    return table


def _codes(path: str, limit: int) -> bytearray:
    codes = bytearray()
    gap = 0
    with open_file(path) as file:
        for number, line in enumerate(file):
            word = line.replace(b"\xef\xbb\xbf", b"").strip()
            if not word:
                gap = gap or (number + 1 if codes else 0)
            elif gap:  # skipping it would shift this column against the others
                raise DataError("an empty line among the values", path, gap)
            elif word.isdigit() and len(word) < 9 and int(word) < limit:
                codes.append(int(word))
            else:
                raise DataError(
                    "each line must hold one whole number from 0 to %d" % (limit - 1), path, number + 1
                )
    if not codes:
        raise DataError("the file is empty", path)
    return codes
