"""Says what a board is."""

import binascii
import gc
import os
import sys

import machine


def describe() -> dict:
    # Where mip installs: /lib on most boards, /flash/lib on a pyboard.
    folders = [folder for folder in sys.path if folder.endswith("/lib") and not folder.startswith("/rom")]
    gc.collect()
    return {
        "id": binascii.hexlify(machine.unique_id()).decode() if hasattr(machine, "unique_id") else "virtual",
        "version": sys.implementation.version[:3],
        "machine": getattr(sys.implementation, "_machine", sys.platform),
        "platform": sys.platform,
        "mpy": getattr(sys.implementation, "_mpy", 0),
        "heap": gc.mem_free() + gc.mem_alloc(),
        "home": (folders[0][:-4] or "/") if folders else os.getcwd(),  # on the same file system as lib
        "lib": folders[0] if folders else os.getcwd(),
    }
