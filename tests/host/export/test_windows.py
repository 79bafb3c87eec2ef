"""The C for window features, against the library's kernels, its stream and the command."""

import random
from array import array

import pytest
from click.testing import CliRunner
from toolchains import build_core, float_routines, needs_compilers, needs_uno, run_c, run_sketch

import id3
from id3host.cli import main
from id3host.export.windows import stream_parts
from id3host.recordings.recipe import design

AXES = ["x", "y", "z", "pressure", "count", "dust"]


def readings_of(count, whole):
    """Each axis needs another scale. A few readings are far out of range, and some windows are flat."""
    chance = random.Random(count)
    rows = [
        [
            *(chance.gauss(mean, 9) for mean in (0, -40, 5)),
            chance.gauss(101_325, 3),
            chance.gauss(0, 1e8),
            chance.random() / 999,
        ]
        for _ in range(count)
    ]
    rows[count // 2 :] = [*rows[count // 2 : -40], *[rows[0]] * 40]
    recipe_rows = array("d", [value for row in rows for value in row])
    rows[3], rows[9] = [2**31 - 128] * 6, [-(2**31)] * 6
    return recipe_rows, array("f", [round(value) if whole else value for row in rows for value in row])


@needs_compilers
@pytest.mark.parametrize(("size", "hop", "whole"), [(2, 5, False), (33, 7, False), (33, 40, True)])
def test_c_computes_every_feature_as_the_library_does(tmp_path, size, hop, whole):
    usual, readings = readings_of(150, whole)
    recipe = design(AXES, size, hop, [usual], None)
    show = f'for (at = 0; at < {len(recipe.features)}; at++) printf("%d ", features[at]);'
    parts = stream_parts("m", recipe, [show, 'label = puts("");'], -1)
    values = ", ".join(f"{value:.0f}" if whole else f"{value!r}f" for value in readings)
    source = "\n".join(["#include <stdio.h>", *(line for part in parts for line in part)])
    source += f"""
    static const {"int32_t" if whole else "float"} readings[] = {{{values}}};
    int main(void) {{
        static m_stream stream;
        for (int at = 0; at < {len(readings)}; at += m_axes) m_push{"_whole" * whole}(&stream, readings + at);
    }}
    """
    printed = [list(map(int, line.split())) for line in run_c(tmp_path, source).splitlines()]
    assert printed == list(map(list, recipe.rows(readings)))
    assert len(printed) == (150 - size) // hop + 1


def command(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def recorded(path, count, reach):
    chance = random.Random(path.name)
    rows = [[chance.randint(-reach, reach) for _ in "xyz"] for _ in range(count)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("ms,x,y,z */\n" + "".join(f"{n},{x},{y},{z}\n" for n, (x, y, z) in enumerate(rows)))
    return rows


def trained(folder, *options):
    """The classes differ little, so that many windows lie near a threshold."""
    for label, reach in (("-1", 20_000), ("2", 21_000), ("3", 22_000)):
        recorded(folder / "set" / label / f"{reach}.csv", 200, reach)
    model = folder / "m.id3"
    own = ("--no-label", "--false-alarms", 0.4) if "anomaly" in options else ("--trees", 5)
    command("train", folder / "set", "--window", 16, *own, "--test", folder / "set", "-o", model, *options)
    readings = recorded(folder / "later.csv", 400, 21_000)
    labels = command("predict", model, folder / "later.csv").split()
    assert len(set(labels)) > 1
    return model, readings, labels


@needs_compilers
@pytest.mark.parametrize("algorithm", ["auto", "boost", "anomaly"])
def test_a_header_labels_each_window_as_the_command_and_smooths_as_the_stream(tmp_path, algorithm):
    model, readings, labels = trained(tmp_path, "--algorithm", algorithm)
    command("export", model, "--to", "c", "-o", tmp_path / "m.h")
    sample, push = id3.load(model).stream("h", smooth=4)
    smoothed = [label for sample[0], sample[1], sample[2] in readings if (label := push())]
    assert smoothed != labels
    for smooth, kind, function, expected in (
        (1, "float", "push", labels),
        (4, "int32_t", "push_whole", smoothed),
    ):
        source = f"""
        #include <stdio.h>
        #define ID3_SMOOTH {smooth}
        #include "m.h"
        static const {kind} readings[] = {{{", ".join(str(value) for row in readings for value in row)}}};
        int main(void) {{
            static m_stream stream;
            for (int at = 0; at < {3 * len(readings)}; at += m_axes) {{
                const int label = m_{function}(&stream, readings + at);
                if (label != m_waiting) puts(m_label(label));
            }}
        }}
        """
        assert run_c(tmp_path, source).split() == expected


@needs_uno
def test_an_uno_streams_with_the_same_labels_and_no_floating_point(tmp_path):
    model, readings, labels = trained(tmp_path)
    command("export", model, "--to", "arduino", "-o", tmp_path / "m", "--test", tmp_path / "set")
    core = build_core(tmp_path)
    assert len(run_sketch(tmp_path / "m", core, tmp_path)) > 72
    assert len(run_sketch(tmp_path / "m", core, tmp_path, "stream", "while (millis() < 60) loop();")) > 1
    assert not float_routines(tmp_path / "sketch.elf")

    example = tmp_path / "m/examples/stream/stream.ino"
    values = ", ".join(str(value) for row in readings for value in row)
    replay = f"const int16_t VALUES[] PROGMEM = {{{values}}};\nint used;\n"
    text = example.read_text().replace("analogRead(A0)", "(int16_t)pgm_read_word(VALUES + used++)")
    example.write_text(replay + text.replace("ID3_SMOOTH 3", "ID3_SMOOTH 1"))
    assert (
        run_sketch(tmp_path / "m", core, tmp_path, "stream", f"while (used < {3 * len(readings)}) loop();")
        == labels
    )
