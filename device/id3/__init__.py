"""Decision trees that a microcontroller learns for itself.

Only the core is imported here, so a board that just predicts never pays for the rest: see `public`.
"""

if __file__.endswith(".py") and isinstance(__path__, str):  # source, on MicroPython
    from . import importer  # noqa: F401

from .tree import Tree, from_bytes, load  # noqa: F401

__version__ = "0.2.0"


def __getattr__(name):  # type: ignore[no-untyped-def]
    # Not `from . import public`, which would ask this very function.
    from .public import find

    value = globals()[name] = find(name)
    return value
