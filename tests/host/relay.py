"""A cable that can misbehave, between the host and a virtual board."""

import os
import random
import select
import threading
import time
import tty

BYTES_PER_SECOND = 11520  # 115200 baud


def intact(data):
    return data


def lost(data):
    return b""


def noisy(seed, one_in, drop):
    """A fault that drops, or else flips a bit in, one byte in so many. It counts them in `hits`."""
    chance = random.Random(seed)

    def fault(data):
        passed = bytearray()
        for byte in data:
            if chance.randrange(one_in):
                passed.append(byte)
                continue
            fault.hits += 1
            if not drop:
                passed.append(byte ^ 1 << chance.randrange(8))
        return bytes(passed)

    fault.hits = 0
    return fault


class Uart:
    """115200 baud into an ESP32 at its worst: it reads its buffer only just before it next speaks."""

    ROOM = 259  # a ring buffer of 260

    def __init__(self):
        self.waiting = self.dropped = 0

    def to_board(self, data):
        time.sleep(len(data) / BYTES_PER_SECOND)
        kept = data[: self.ROOM - self.waiting]
        self.waiting += len(kept)
        self.dropped += len(data) - len(kept)
        return kept

    def to_host(self, data):
        time.sleep(len(data) / BYTES_PER_SECOND)
        self.waiting = 0
        return data


class Relay:
    """While entered, `port` leads to `board_port` through `to_board` and `to_host`, which tests replace."""

    def __init__(self, board_port, to_board=intact, to_host=intact):
        self.to_board, self.to_host = to_board, to_host
        self.heard = bytearray()  # everything that the board has said
        self.sent_bytes = 0
        self._board_port, self._plugged = board_port, True

    def __enter__(self):
        self._board = os.open(self._board_port, os.O_RDWR | os.O_NOCTTY)
        self._host, self._device = os.openpty()
        tty.setraw(self._device)
        os.set_blocking(self._host, False)
        self.port = os.ttyname(self._device)
        self._thread = threading.Thread(target=self._carry, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.unplug()

    def unplug(self):
        self._plugged = False
        self._thread.join()

    def hears(self, text, seconds=10):
        """Whether the board says `text` from now on."""
        start, deadline = len(self.heard), time.monotonic() + seconds
        while text not in self.heard[start:] and time.monotonic() < deadline:
            time.sleep(0.01)
        return text in self.heard[start:]

    def _carry(self):
        while self._plugged:
            ready = select.select([self._host, self._board], [], [], 0.02)[0]
            if self._board in ready:
                data = os.read(self._board, 4096)
                self.heard += data
                try:
                    os.write(self._host, self.to_host(data))
                except BlockingIOError:
                    continue  # nobody is listening
            if self._host in ready:
                data = os.read(self._host, 4096)
                self.sent_bytes += len(data)
                os.write(self._board, self.to_board(data))
        for descriptor in (self._host, self._device, self._board):
            os.close(descriptor)
