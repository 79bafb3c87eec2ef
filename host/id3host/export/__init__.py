"""Turns a model into code that needs no library."""

from id3host.export.arduino import to_arduino
from id3host.export.c import to_c
from id3host.export.python import to_python
from id3host.export.viper import to_mpy

__all__ = ["to_arduino", "to_c", "to_mpy", "to_python"]
