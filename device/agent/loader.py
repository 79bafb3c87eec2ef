"""Runs an agent module from RAM. The host types this file into the raw REPL, which has no checksum."""

import binascii
import io

import deflate


def load(packed: bytes, checksum: int) -> dict:
    """Return the names defined by `packed`: source code, deflated and in base 64."""
    if binascii.crc32(packed) != checksum:
        raise ValueError("damaged on the link")
    names: dict = {"load": load}
    exec(deflate.DeflateIO(io.BytesIO(binascii.a2b_base64(packed))).read(), names)
    return names
