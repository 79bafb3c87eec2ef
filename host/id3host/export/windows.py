"""The C that turns raw readings into a model's window features. device/templates/window.h does the sums."""

import math
from string import Template

from id3host.export import c_text
from id3host.export.c_text import Part
from id3host.export.outline import INDENT, template
from id3host.recordings.recipe import CHANGE, MEASURES, Measure, Recipe, Signal

SUFFIXES = ("axes", "window", "waiting", "stream", "features", "push_samples", "push", "push_whole")
"""Of the names that this adds to a header."""

_USUAL_PERIOD = 0.01


def stream_parts(name: str, recipe: Recipe, predict: list[str], waiting: int) -> list[Part]:
    """`predict` are statements that set `label` from `features`; `waiting` is a number that is no label."""
    takes = f"Take one reading, in the recordings' units. Return a label at each hop, else {name}_waiting."
    return [
        template("window.h").splitlines(),
        _state(name, recipe, waiting),
        _features(name, recipe),
        _push_samples(name, recipe, predict),
        [c_text.comment(takes), *_push(name, recipe, "push", "float")],
        [
            "/* The same for whole numbers, with no floating point. */",
            *_push(name, recipe, "push_whole", "int32_t"),
        ],
    ]


def stream_sketch(name: str, recipe: Recipe) -> str:
    period = recipe.period.length if recipe.period and recipe.period.known else None
    readings = (
        f"  reading[{at}] = analogRead(A0); {c_text.comment(axis)}" for at, axis in enumerate(recipe.axes)
    )
    return Template(template("stream.ino")).substitute(
        name=name,
        period=round(1e6 * (period or _USUAL_PERIOD)),
        rate="as in the recordings" if period else "set this: the recordings did not state their rate",
        readings="\n".join(readings),
    )


def _state(name: str, recipe: Recipe, waiting: int) -> Part:
    rate = f", at {recipe.period}" if recipe.period and recipe.period.known else ""
    counts = {"axes": len(recipe.axes), "window": recipe.size, "waiting": waiting}
    return [
        c_text.comment(f"A reading is {', '.join(recipe.axes)}{rate}."),
        f"enum {{ {', '.join(f'{name}_{key} = {value}' for key, value in counts.items())} }};",
        "",
        "/* Define this as n, and the label changes only for one that more of the last n windows gave. */",
        "#ifndef ID3_SMOOTH",
        "#define ID3_SMOOTH 1",
        "#endif",
        "",
        "/* Starts as zeros, as a static variable does. */",
        "typedef struct {",
        f"{INDENT}int16_t rings[{len(recipe.signals)}][{recipe.size}];",
        f"{INDENT}int oldest, recent[ID3_SMOOTH], answered, shown;",
        f"{INDENT}long taken;",
        f"}} {name}_stream;",
    ]


def _features(name: str, recipe: Recipe) -> Part:
    names = {each: f"s{each.signal}_{each.place}" for feature in recipe.features for each in feature}
    signals = sorted({each.signal for each in names})
    body = [
        f"const id3_window s{n} = {{stream->rings[{n}], {recipe.size}, stream->oldest}};" for n in signals
    ]
    body += [f"const int32_t {names[each]} = {_measure(recipe, each)};" for each in sorted(names)]
    for column, (feature, text) in enumerate(zip(recipe.features, recipe.names(), strict=True)):
        call = f"id3_{'ratio' if feature[1:] else 'clip'}({', '.join(names[each] for each in feature)})"
        body.append(f"features[{column}] = {call}; {c_text.comment(text)}")
    parameters = [f"const {name}_stream *stream", f"int16_t features[{len(recipe.features)}]"]
    return c_text.function("void", f"{name}_features", parameters, body)


def _measure(recipe: Recipe, measure: Measure) -> str:
    signal, place = measure
    if place >= CHANGE:
        return f"id3_band(&s{signal}, {recipe.widths[place - CHANGE]})"
    partner = f", &s{recipe.signals[signal].partner}" * (MEASURES[place] == "follow")
    return f"id3_{MEASURES[place]}(&s{signal}{partner})"


def _push_samples(name: str, recipe: Recipe, predict: list[str]) -> Part:
    count = len(recipe.signals)
    body = [
        f"int16_t features[{len(recipe.features)}];",
        "int at, label;",
        f"for (at = 0; at < {count}; at++) stream->rings[at][stream->oldest] = samples[at];",
        f"if (++stream->oldest == {recipe.size}) stream->oldest = 0;",
        f"if (++stream->taken < {recipe.size}) return {name}_waiting;",
        f"stream->taken -= {recipe.hop};",
        f"{name}_features(stream, features);",
        *predict,
        "return id3_smooth(label, stream->recent, ID3_SMOOTH, &stream->answered, &stream->shown);",
    ]
    parameters = [f"{name}_stream *stream", f"const int16_t samples[{count}]"]
    return c_text.function("int", f"{name}_push_samples", parameters, body)


def _push(name: str, recipe: Recipe, suffix: str, kind: str) -> Part:
    def sample(at: int, signal: Signal) -> str:
        if signal.axis is None:
            return f"id3_magnitude({', '.join(f'samples[{n}]' for n in range(at - 3, at))})"
        if kind == "float":
            return f"id3_of_float(reading[{signal.axis}], {math.ldexp(2, signal.shift)!r}f, {signal.offset})"
        return f"id3_of_whole(reading[{signal.axis}], {signal.shift}, {signal.offset})"

    body = [
        f"int16_t samples[{len(recipe.signals)}];",
        *(f"samples[{at}] = {sample(at, signal)};" for at, signal in enumerate(recipe.signals)),
        f"return {name}_push_samples(stream, samples);",
    ]
    parameters = [f"{name}_stream *stream", f"const {kind} reading[{name}_axes]"]
    return c_text.function("int", f"{name}_{suffix}", parameters, body)
