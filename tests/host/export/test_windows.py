"""The C for window features, against the library's kernels."""

import random
from array import array

import pytest
from toolchains import needs_compilers, run_c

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
