"""The board's side of `id3 record`: calls the user's function at a steady rate.

Samples wait in a ring and are printed while there is time to spare, since waiting for the host's answer
would upset the rate. Each is a line of base 64: its number, its values as float32, and their CRC-32.
"""

import binascii
import gc
import os
import struct
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_read: "Any" = None
_keys: "Any" = None


def find(home: str, module: str, function: str) -> "list[str] | int":
    """Import the function and try it. Return its readings' names, or how many values they have."""
    global _read, _keys
    os.chdir(home)  # where the user's program expects to be
    _read = getattr(__import__(module, None, None, [function]), function)
    reading = _read()
    _keys = sorted(reading) if isinstance(reading, dict) else None
    return _keys or len(_values(reading))


def _values(reading: "Any") -> "Any":
    if _keys:
        return [reading[key] for key in _keys]
    return (reading,) if isinstance(reading, (int, float)) else reading


def record(count: int, period_ns: int, width: int) -> int:
    """Take `count` samples, but for any whose time has passed. Return the slowest reading's time in us."""
    size = 4 + 4 * width
    sending_us = 1000 + 130 * size  # as long as a line can take at 115,200 baud
    layout = "<I%df" % width
    gc.collect()
    room = min(count, gc.mem_free() // 4 // size)
    ring = memoryview(bytearray(room * size))
    taken = sent = slowest = spare_ns = 0
    period_us, period_ns = divmod(period_ns, 1000)
    due = time.ticks_us()
    for number in range(count):
        while True:
            wait = time.ticks_diff(due, time.ticks_us())
            if taken - sent == room or (sent < taken and wait > sending_us):
                _send(ring, sent % room * size, size)
                sent += 1
            elif wait > 2000:
                time.sleep_ms(1)
            elif wait <= 0:
                break
        if wait + period_us > 0:
            values = _values(_read())
            slowest = max(slowest, time.ticks_diff(time.ticks_us(), due) + wait)
            if len(values) != width:
                raise ValueError("a reading has %d values, but the first had %d" % (len(values), width))
            struct.pack_into(layout, ring, taken % room * size, number, *values)
            taken += 1
        spare_ns += period_ns
        due = time.ticks_add(due, period_us + spare_ns // 1000)
        spare_ns %= 1000
    for place in range(sent, taken):
        _send(ring, place % room * size, size)
    return slowest


def _send(ring: memoryview, start: int, size: int) -> None:
    sample = bytes(ring[start : start + size])
    sys.stdout.write(b"\x1f" + binascii.b2a_base64(sample + struct.pack("<I", binascii.crc32(sample))))
