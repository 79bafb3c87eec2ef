"""Runs exported code: C on this computer, and sketches on a simulated Uno."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
UNO_FLASH, UNO_RAM = 32256, 2048
# As the core's platform.txt and boards.txt have them for an Uno.
UNO = [
    "-mmcu=atmega328p", "-DF_CPU=16000000L", "-DARDUINO=10819", "-DARDUINO_AVR_UNO", "-DARDUINO_ARCH_AVR",
    "-Os", "-ffunction-sections", "-fdata-sections",
    f"-I{ARDUINO}/cores/arduino", f"-I{ARDUINO}/variants/standard",
]  # fmt: skip
UNO_CPP = ["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"]

needs_compilers = pytest.mark.skipif(
    not (shutil.which("cc") and shutil.which("c++")), reason="needs cc and c++"
)
needs_uno = pytest.mark.skipif(
    not (shutil.which("avr-g++") and shutil.which("simavr") and ARDUINO.is_dir()),
    reason="needs Debian's gcc-avr, avr-libc, arduino-core-avr and simavr",
)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr.decode(errors="replace")[:3000]
    return done


def run_c(folder, source, languages=("c", "c++")):
    """Compile a program with no warning allowed, and return what it prints, the same in each language."""
    (folder / "main.c").write_text(source, encoding="utf-8")
    compilers = {"c": ["cc", "-std=c99"], "c++": ["c++", "-std=c++11", "-xc++"]}
    printed = set()
    for language in languages:
        run(*compilers[language], *STRICT, "main.c", "-lm", "-o", "main", cwd=folder)
        printed.add(run(folder / "main").stdout.decode())
    assert len(printed) == 1
    return printed.pop()


def build_core(folder):
    """Compile Arduino's core, and return the archive."""
    core = ARDUINO / "cores/arduino"
    run("avr-gcc", "-c", "-w", *UNO, *core.glob("*.c"), cwd=folder)
    # Debian's avr-gcc lacks the DECIMAL_DIG that the core's WString.cpp uses.
    run("avr-g++", "-c", "-w", "-DDECIMAL_DIG=9", *UNO, *UNO_CPP, *core.glob("*.cpp"), cwd=folder)
    run("avr-ar", "rcs", "core.a", *folder.glob("*.o"), cwd=folder)
    return folder / "core.a"


def run_sketch(library, core, folder, example="validate", then=""):
    """Build a library's example for an Uno, and return the lines it sends. `then` is run after setup."""
    # simavr ends when the processor sleeps with interrupts off.
    (folder / "sketch.cpp").write_text(
        f"#include <Arduino.h>\n#include <avr/sleep.h>\n"
        f'#include "{library}/examples/{example}/{example}.ino"\n'
        f"int main() {{ init(); setup(); {then} Serial.flush(); cli(); sleep_enable(); sleep_cpu(); }}\n"
    )
    options = [*UNO, *UNO_CPP, *STRICT, f"-I{library}/src", "-Wl,--gc-sections"]
    run("avr-g++", *options, "sketch.cpp", core, "-lm", "-o", "sketch.elf", cwd=folder)
    code, data, zeroed = map(int, run("avr-size", folder / "sketch.elf").stdout.splitlines()[1].split()[:3])
    assert code + data <= UNO_FLASH
    assert data + zeroed < UNO_RAM // 2, "the rows must stay in flash"
    done = run("simavr", "-m", "atmega328p", "-f", "16000000", folder / "sketch.elf")
    # It colours the port's lines, and shows their control characters as dots.
    lines = re.findall(r"\x1b\[32m(.*)\.\.\n", done.stderr.decode(errors="replace"))
    return [line for line in lines if line]


def float_routines(program):
    """Return the names of the floating-point routines that an Uno's program has linked."""
    return re.findall(r"\b__(?:fp_\w+|\w*sf\w*)", run("avr-nm", program).stdout.decode())
