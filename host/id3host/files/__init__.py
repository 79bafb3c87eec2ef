"""Reads data files as people save them, into the one clean form that the library and boards are given.

A file passes through `opening` (its format's reader, such as `text`), `layout` (where the table is), `sift`
(which lines are its rows), `columns` (what each cell means) and `clean`; `choose` drives them.
"""

from id3host.files.choose import (
    Roles,
    Wanted,
    feed_matching,
    feed_rows,
    open_matching,
    open_training,
    read_rows,
)
from id3host.files.clean import Data
from id3host.files.columns import Column
from id3host.files.opening import is_feed, locate
from id3host.files.source import FileError, Format

__all__ = [
    "Column",
    "Data",
    "FileError",
    "Format",
    "Roles",
    "Wanted",
    "feed_matching",
    "feed_rows",
    "is_feed",
    "locate",
    "open_matching",
    "open_training",
    "read_rows",
]
