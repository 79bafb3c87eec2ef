"""Reads data files as people save them, into the one clean form that the library and boards are given."""

from id3host.files.choose import Roles, locate, open_matching, open_training
from id3host.files.clean import Column, Data
from id3host.files.source import FileError, Format

__all__ = ["Column", "Data", "FileError", "Format", "Roles", "locate", "open_matching", "open_training"]
