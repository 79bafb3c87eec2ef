"""Decision trees that a microcontroller learns for itself."""

__version__ = "0.1.0"
