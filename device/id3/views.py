"""Reads the bits of signed and float arrays where viper's pointers are only stand-ins."""

import sys

from .viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array
    from typing import Any


if sys.implementation.name == "micropython":
    import uctypes

    def unsigned(values: "array", size: int = 4) -> "Any":
        """Return a view of an array as unsigned numbers of `size` bytes."""
        count = len(values) and len(values) * len(bytes(values[:1])) // size
        layout = {"bits": (uctypes.ARRAY, count | (uctypes.UINT16 if size == 2 else uctypes.UINT32))}
        return uctypes.struct(uctypes.addressof(values), layout).bits

else:

    def unsigned(values: "array", size: int = 4) -> "Any":
        view: Any = memoryview(values)
        return view.cast("B").cast("H" if size == 2 else "I")
