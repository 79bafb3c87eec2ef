"""Each test module starts in a fresh interpreter, so this one must not import the library at its top."""

import gc
import sys
from binascii import unhexlify

from support import ON_BOARD, skip, write

PLAY_TENNIS = (
    "89696433010000000400020001000000200000000b0000000000000073000000010300000000000000000000010300000000"
    "0000000000000102000000000000000000000102000000000000000000000000000005010000010000000300000002000000"
    "0500020004000000020000000400000000010000000000000000000005000000050103000600000002000000070000000000"
    "0000000000000000000008000000000100000000000000000000090000000001000000000000000000000a00000000000000"
    "00000000000000000b0000000005000001090000000300000102000001040000000200000103000000030000010200000103"
    "00000002000069643300506c617954656e6e697300734e6f0073596573004f75746c6f6f6b0053756e6e79004f7665726361"
    "7374005261696e0054656d706572617475726500486f74004d696c6400436f6f6c0048756d69646974790048696768004e6f"
    "726d616c0057696e64005765616b005374726f6e679edf4c2e"
)


POOL_SHARE = 640  # what the core's 80 names would take of the interpreter's pool, in bytes


def grow_the_pool_of_names():
    """It doubles when full, by an amount that depends on the test harness and not on the library."""
    for first in range(0, 5000, 8):
        before = gc.mem_alloc()
        for number in range(first, first + 8):
            hasattr(sys, "name %d" % number)
        if gc.mem_alloc() - before > POOL_SHARE + 400:
            return


def test_loading_and_predicting_keep_at_most_8_kb():
    if not ON_BOARD or sys.maxsize >> 32:
        skip("needs a 32-bit board")
    if "id3" in sys.modules:
        skip("needs a fresh interpreter")
    write("tennis.id3", unhexlify(PLAY_TENNIS))
    grow_the_pool_of_names()
    gc.collect()
    before = gc.mem_alloc() - POOL_SHARE
    import id3

    tree = id3.load("tennis.id3")
    assert tree.predict(["Sunny", "Hot", "High", "Weak"]) == "No"
    gc.collect()
    kept = gc.mem_alloc() - before
    if not id3.__file__.endswith(".mpy"):
        skip("source keeps its line numbers, and takes more")
    assert kept <= 8000, kept
    loaded = sorted([name for name in sys.modules if name.startswith("id3.")])
    assert loaded == ["id3.columns", "id3.loading", "id3.tree"] or type(id3.tree._walk) is type(write), loaded
