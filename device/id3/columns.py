"""A model's inputs, as tables and trees both describe them."""

import sys

if sys.implementation.name != "micropython":  # a board's compiler needs no stand-ins, which take heap
    from .viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

# Kinds of column.
NUMBER = const(0)
CATEGORY = const(1)
CODED = const(2)  # categories that may also be given by their position, from 0
UNUSED = const(3)


class Column:
    """One input of a model.

    A NUMBER has `levels` bins and ranges from the key `low` to the key `high`. Any other kind has
    `categories`, whose `codes` start at 1; code 0 is a missing value.
    """

    levels = low = high = 0
    categories: "Any" = ()
    unit = ""  # what followed each number in the training data, such as "cm"

    def __init__(self, name: str, kind: int, categories: "Any" = ()) -> None:
        self.name = name
        self.kind = kind
        if kind:
            self.categories = []
            self.codes: dict[Any, int] = {}
            for category in categories:
                self.add(category)

    def add(self, category: str) -> int:
        """Return the code of a new category."""
        self.categories.append(category)
        code = self.codes[category] = len(self.categories)
        return code

    def code(self, value: "Any") -> int:
        """Return the code of a raw value: 0 if it is missing, 255 if it was never seen."""
        code = self.codes.get(value if isinstance(value, str) else isinstance(value, int) and str(value))
        if code:
            return code
        from .base.untidy import code_of

        return code_of(self, value)
