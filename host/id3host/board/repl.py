"""One serial connection to a board's raw REPL, on mpremote's transport."""

import errno
import io
import struct
import time
from contextlib import redirect_stdout, suppress
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from id3host.console.errors import Failure

RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n"
_READ_SECONDS = 1
_WRITE_SECONDS = 10
_INTERRUPT_SECONDS = 0.2


class Repl(SerialTransport):
    """Opening and closing are mpremote's, which orders DTR and RTS so that an ESP32 is not reset."""

    def __init__(self, port: str) -> None:
        try:
            try:
                super().__init__(port, timeout=_READ_SECONDS)
            except TransportError:
                self.serial.open()  # mpremote hides the cause
        except (OSError, ValueError) as error:
            raise Failure(_why_closed(port, error)) from error
        with suppress(NotImplementedError):  # rfc2217:// has a limit of its own
            self.serial.write_timeout = _WRITE_SECONDS

    def read_until(
        self, _minimum: int, ending: bytes, timeout: float = 5, timeout_overall: float | None = None, **_: Any
    ) -> bytes:
        """Like mpremote's, whose time limits never fire while a device keeps printing."""
        deadline = time.monotonic() + (timeout_overall or timeout)
        data = bytearray()
        while not data.endswith(ending) and time.monotonic() < deadline:
            if self.serial.in_waiting:
                data += self.serial.read(1)
            else:
                time.sleep(0.001)
        return bytes(data)

    def read_some(self) -> bytes:
        """What has arrived, waiting up to a second for the first byte."""
        return bytes(self.serial.read(self.serial.in_waiting or 1))

    def interrupt(self, seconds: float) -> bool:
        """Reach the raw REPL. It can take many tries: the board may be booting, or catching Ctrl-C."""
        deadline = time.monotonic() + seconds
        heard = b""
        while time.monotonic() < deadline:
            self.serial.write(b"\r\x03\r\x01")
            heard = heard[-len(RAW_BANNER) :] + self.read_until(1, RAW_BANNER, _INTERRUPT_SECONDS)
            if RAW_BANNER in heard:
                return True
        return False

    def start(self, program: bytes, seconds: float) -> bool:
        """Reset the interpreter and start a program in it; False if the board's replies made no sense."""
        with redirect_stdout(io.StringIO()):  # mpremote prints what it did not expect
            try:
                self.enter_raw_repl(timeout_overall=seconds)
            except TransportError:
                if not self.interrupt(seconds):  # a boot.py that never ends
                    return False
            try:
                self.exec_raw_no_follow(program)
            except (TransportError, struct.error):
                self.use_raw_paste = True  # only it has flow control, so never settle for less
                return False
        return True

    def run_main(self, seconds: float) -> None:
        """Leave the board as if just switched on, running its main.py."""
        if self.interrupt(seconds):
            self.exit_raw_repl()
            self.serial.write(b"\x04")
            self.read_until(1, b"soft reboot", seconds)

    def close(self) -> None:
        try:
            super().close()
        except OSError:  # unplugged, so there are no lines left to set
            self.serial.close()


def _why_closed(port: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    # On Windows pyserial gives only text, and a port in use is "access denied".
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"{port} is in use; close the program that holds it (Thonny, mpremote or a serial monitor)"
    if code in (errno.EACCES, errno.EPERM):
        return f"you may not open {port}; join the group that owns it (often dialout) and log in again"
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"there is no port {port}; `id3 boards` lists the attached boards"
    return f"cannot open {port} as a board's port ({error}); `id3 boards` lists the attached boards"
