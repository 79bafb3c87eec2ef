"""The board's end of the link: calls the functions that the host names. id3host.board.link has the protocol.

The host sends a numbered packet and the board answers with the same number. Only the host keeps time: it
repeats a packet whose answer is damaged or missing, and the board then repeats its answer. Packets are lines
of base 64, so Ctrl-C keeps working whatever happens to the host.
"""

import binascii
import gc
import io
import json
import struct
import sys
import time

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from loader import load

_MORE = const(0)
_EVENT = const(1)
_RESULT = const(2)
_ERROR = const(3)
_PROGRESS = const(4)
_AGAIN = const(5)
_PACKET_BYTES = const(510)
_BEAT_MS = const(250)

_modules: dict = {}
_number = 0  # of the packet being answered
_working = False
_reported = time.ticks_add(time.ticks_ms(), -_BEAT_MS)


def _write(kind: int, payload: bytes = b"") -> None:
    packet = bytes((_number, kind)) + payload
    sys.stdout.write(b"\x1e" + binascii.b2a_base64(packet + struct.pack("<I", binascii.crc32(packet))))


def _answer(kind: int, payload: bytes = b"") -> bytes:
    """Answer the current packet, and return what the next one holds."""
    global _number
    _write(kind, payload)
    while True:
        try:
            packet = binascii.a2b_base64(sys.stdin.buffer.readline())
        except ValueError:
            packet = b""
        if len(packet) < 5 or struct.pack("<I", binascii.crc32(packet[:-4])) != packet[-4:]:
            _write(_AGAIN)
        elif packet[0] == _number:
            _write(kind, payload)
        else:
            _number = packet[0]
            return packet[1:-4]


def _converse(kind: int, value: object) -> "Any":
    """Send a value and return the host's reply."""
    global _working
    text = repr(value).encode()
    _working = False
    start = 0
    while len(text) - start > _PACKET_BYTES:
        _answer(_MORE, text[start : start + _PACKET_BYTES])
        start += _PACKET_BYTES
    message = io.BytesIO()
    part = _answer(kind, text[start:])
    while part:  # an empty packet ends the host's turn
        message.write(part)
        part = _answer(_MORE)
    _working = True
    message.seek(0)
    # JSON rather than eval, which would intern every short string for good. Bytes follow the JSON.
    reply, blobs = json.loads(message.readline())
    for path, size in blobs:
        holder = reply
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = struct.unpack("<d", message.read(8))[0] if size is None else message.read(size)
    return reply[0]


def _emit(value: object) -> "Any":
    return _converse(_EVENT, value)


def _progress(*values: object) -> None:
    """Report without waiting for the host, and seldom enough not to slow the work."""
    global _reported
    if not 0 <= time.ticks_diff(time.ticks_ms(), _reported) < _BEAT_MS:
        _write(_PROGRESS, repr(values).encode())
        _reported = time.ticks_ms()


def _beat(_timer: object = None) -> None:
    if _working:
        sys.stdout.write("\x16")


def _beat_forever() -> None:
    while True:
        time.sleep_ms(_BEAT_MS)
        _beat()


def _start_heartbeat() -> object:
    """Let the host tell long work from a dead board. Returns what must stay alive, or None if nothing can."""
    try:
        if sys.platform in ("linux", "darwin"):
            import _thread

            return _thread.start_new_thread(_beat_forever, ())
        from machine import Timer

        timer = Timer(0 if sys.platform == "esp32" else -1)  # the ESP32 has no software timers
        timer.init(period=_BEAT_MS, callback=_beat)
        return timer
    except (ImportError, OSError, TypeError, ValueError):
        return None


def add(name: str, packed: bytes, checksum: int) -> None:
    """Hold another agent module in RAM."""
    _modules[name] = load(packed, checksum)


def drop(name: str) -> None:
    """Give back the RAM of an agent module."""
    del _modules[name]


def load_module(name: str) -> None:
    __import__(name)


def _call(module: str, name: str, args: list, options: dict, hooks: list) -> object:
    function = (
        _modules[module][name]
        if module in _modules
        else getattr(__import__(module, None, None, [name]), name)
    )
    for hook in hooks:
        options[hook] = _emit if hook == "emit" else _progress
    return function(*args, **options)


def _describe(error: Exception) -> tuple:
    gc.collect()
    trace = io.StringIO()
    sys.print_exception(error, trace)
    kind, text = type(error).__name__, str(error)
    if isinstance(error, ValueError):
        kind = "ValueError"
    elif isinstance(error, OSError) and len(error.args) == 2:
        text = "%s: %s" % error.args
    fields = getattr(error, "__dict__", {}).items()
    return (
        kind,
        text,
        trace.getvalue(),
        {key: value for key, value in fields if isinstance(value, (int, str))},
    )


def serve() -> None:
    """Answer calls until Ctrl-C."""
    global _working
    _modules["link"] = globals()
    heartbeat = _start_heartbeat()
    try:
        request = _converse(_RESULT, heartbeat is not None)
        while True:
            try:
                kind, outcome = _RESULT, _call(*request)
            except Exception as error:
                kind, outcome = _ERROR, _describe(error)
            request = _converse(kind, outcome)
            outcome = None
    finally:
        _working = False
