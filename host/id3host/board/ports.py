"""Finds attached boards, without opening their ports."""

import re
from dataclasses import dataclass

from serial.tools.list_ports import comports

from id3host.console.errors import Failure

_SHORTCUTS = {"a": "/dev/ttyACM", "u": "/dev/ttyUSB", "c": "COM"}  # mpremote's a0, u0 and c3


@dataclass(frozen=True)
class Port:
    board: str  # the value for --board
    device: str
    description: str


def attached() -> list[Port]:
    """The USB serial ports, named by serial number where that is unique, since it survives replugging."""
    usb = [port for port in sorted(comports()) if port.vid is not None]
    numbers = [port.serial_number for port in usb]
    return [
        Port(
            f"id:{port.serial_number}"
            if port.serial_number and numbers.count(port.serial_number) == 1
            else port.device,
            port.device,
            " ".join(filter(None, (port.manufacturer, port.product))) or port.description,
        )
        for port in usb
    ]


def resolve(spec: str) -> str:
    """The device or URL meant by any port name that mpremote takes."""
    if spec == "auto":
        return _only_board()
    if spec.startswith("id:"):
        for port in comports():
            if port.serial_number == spec.removeprefix("id:"):
                return port.device
        raise Failure(f"no attached board is {spec}; `id3 boards` lists those that are")
    if shortcut := re.fullmatch(r"([auc])(\d+)", spec):
        return _SHORTCUTS[shortcut[1]] + shortcut[2]
    return spec.removeprefix("port:")


def _only_board() -> str:
    ports = attached()
    if not ports:
        raise Failure(
            "found no board on USB; plug one in with a data cable, name its port with --board PORT, "
            "or try without one with --board virtual (for make: BOARD=virtual)"
        )
    if len(ports) > 1:
        found = ", ".join(f"{port.board} ({port.description})" for port in ports)
        raise Failure(
            f"found {len(ports)} boards, {found}; choose one with --board {ports[0].board} "
            f"(for make: BOARD={ports[0].board})"
        )
    return ports[0].device
