"""A run's results as text for people and as facts for a JSON line."""

from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

import id3
from id3.model.anomaly import States
from id3.score.validation import Validation
from id3.tree import Tree
from id3host.files import Data
from id3host.runs import alarms
from id3host.runs.accuracy import Accuracy
from id3host.runs.runner import Runner


def identity(runner: Runner, data: Data, options: dict[str, Any]) -> dict[str, Any]:
    """What tells one nightly run from another."""
    return {
        "time": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        **runner.about,
        "data": str(data.origin),
        "data_sha256": data.sha256(),
        "rows": data.row_count,
        "label": data.label,
        "options": options,
    }


def facts(accuracy: Accuracy) -> dict[str, Any]:
    found = _scores(accuracy.result) | {
        "algorithm": accuracy.algorithm,
        "folds_by": accuracy.result.folds_by,
        "model_bytes": accuracy.model_bytes,
        "heap_bytes": accuracy.heap,
        "model_sha256": accuracy.model_sha256,
    }
    if accuracy.algorithm == "anomaly":
        found |= alarms.facts(accuracy.result)
    if accuracy.test_sha256:
        found["test_sha256"] = accuracy.test_sha256
    if len(accuracy.curve) > 1:
        found["curve"] = [_scores(result) for result in accuracy.curve]
    return found


def size_facts(sizes: list[Accuracy]) -> list[dict[str, Any]]:
    return [
        {"max_bytes": each.max_bytes, "model_bytes": each.model_bytes} | _figures(each.result)
        for each in sizes
    ]


def text(accuracy: Accuracy, method: str, runner: Runner, sizes: Sequence[Accuracy] = ()) -> str:
    result = accuracy.result
    name = "accuracy" if result.labels else "R2"
    lines = [f"{method}, {accuracy.algorithm}, on {runner}", *filter(None, [holding_out(result)]), ""]
    if accuracy.algorithm == "anomaly":
        return "\n".join(lines + _of_anomalies(accuracy, sizes))
    if len(accuracy.curve) > 1:
        lines.append(f"train rows  test rows  {name:>8}  spread   nodes")
        for each in accuracy.curve:
            first = each.trials[0]
            figures = f"{figure(each):>8}  {_spread(each):>6}  {each.mean('nodes'):6.1f}"
            lines.append(f"{first.train_rows:10}  {first.test_rows:9}  {figures}")
        lines += ["", f"With {result.trials[0].train_rows} training rows:"]
    several = len(result.trials) > 1
    kind = f"standard deviation of {len(result.trials)} trees" if several else "standard error"
    lines.append(
        f"{name:8}  {figure(result)}" + f" +/- {_spread(result)} ({kind})" * bool(several or result.labels)
    )
    if result.labels:
        lines += [
            f"baseline  {result.baseline:.1%} (always {result.commonest})",
            f"balanced  {result.balanced_accuracy:.1%} (the mean recall of the classes)",
            f"rows      {result.correct} correct, {result.wrong} wrong",
        ]
    else:
        lines += [
            f"error     {number(result.mae)} (the mean size of the errors, over {result.total} rows)",
            f"baseline  {number(result.baseline)} (always the mean, whose R2 is 0)",
        ]
    times = [
        f"{step} {duration(result.mean(f'{step}_us'))}"
        for step in ("read", "train", "test")
        if result.mean(f"{step}_us")
    ]
    if len(times) == 1:
        times.append(f"{result.mean('test_us') / result.total:.1f} us a row")
    lines += [
        f"nodes     {result.mean('nodes'):.{int(several)}f}{' a tree' * several}",
        f"model     {accuracy.model_bytes:,} bytes"
        + " (--by-size scores smaller ones)" * (several and not sizes),
        f"time      {', '.join(times)}{' a tree' * several}",
    ]
    if accuracy.heap:
        lines.append(f"heap      {accuracy.heap:,} bytes")
    if result.labels:
        lines += ["", result.matrix()]
    if len(sizes) > 1:
        lines += ["", f"--max-bytes    bytes  {name:>8}  {'balanced' if result.labels else 'error':>8}"]
        for size in sizes:
            each = size.result
            other = f"{each.balanced_accuracy:.1%}" if each.labels else number(each.mae)
            lines.append(f"{size.max_bytes or '':>11}  {size.model_bytes:7,}  {figure(each):>8}  {other:>8}")
    return "\n".join(lines + [f"\n{line}" for line in [verdict(result)] if line])


def _of_anomalies(accuracy: Accuracy, sizes: Sequence[Accuracy]) -> list[str]:
    lines = []
    for each in accuracy.curve:
        lines += [f"With {each.trials[0].train_rows} training rows:"] * (len(accuracy.curve) > 1)
        lines += alarms.lines(each)
    lines += ["", f"model  {accuracy.model_bytes:,} bytes"]
    lines += [f"heap   {accuracy.heap:,} bytes"] if accuracy.heap else []
    for size in sizes[:-1]:
        lines += ["", f"With --max-bytes {size.max_bytes}:", *alarms.lines(size.result)]
    return lines


def brief(accuracy: Accuracy, test: str | None) -> list[str]:
    """A few lines on the score: on the data `test`, or else on recordings that were held out."""
    where = test or "recordings held out, or stretches where a class has one"
    result = accuracy.result
    if accuracy.algorithm == "anomaly":
        return [f"On {where}:", *alarms.lines(result)]
    if not result.labels:
        return [f"R2 {figure(result)} on {where}.", *filter(None, [verdict(result)])]
    others = f"baseline {result.baseline:.1%}, balanced {result.balanced_accuracy:.1%}"
    return [
        f"Accuracy {figure(result)} ({others}) on {where}.",
        "",
        result.matrix(),
        *filter(None, [verdict(result)]),
    ]


def holding_out(result: Validation) -> str:
    """A line on how the test rows were chosen, unless at random."""
    if result.folds_by in (None, "random"):
        return ""
    if result.folds_by == "order":
        return (
            "Each tree is tested on a whole stretch of the file that it never saw: where neighbouring rows "
            "are near copies, as in a log, --folds-by random flatters a model."
        )
    if result.folds_by == "groups":
        return (
            "Each tree is tested on whole recordings that it never saw, or stretches where a class has one."
        )
    return f"Each tree is tested on values of '{result.folds_by}' that it never saw; the column is not used."


def verdict(result: Validation) -> str:
    """A line that says so if the model is of no use, or the test could not show its use."""
    if result.labels == ["normal", "anomaly"] and not any(result.confusion[1]):
        return (
            f"Every row is healthy, so these are false alarms alone: {1 - result.accuracy:.1%} of the rows."
        )
    if result.beats_baseline:
        return ""
    always = f"always answering {result.commonest}" if result.labels else "always answering the mean"
    if result.figure > (result.baseline if result.labels else 0):
        return f"The model does no better than the baseline, {always}: its lead may be luck."
    return f"The model does no better than the baseline, {always}."


def extent(tree: Tree) -> str:
    if isinstance(tree.answer, States):
        return f"{tree.answer.count} state{'s' * (tree.answer.count > 1)}"
    return f"{tree.node_count} nodes"


def figure(result: Validation) -> str:
    return f"{result.accuracy:.1%}" if result.labels else f"{result.r2:.3f}"


def number(value: float) -> str:
    """About four digits, and no exponent for a large number."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def duration(microseconds: float) -> str:
    if microseconds >= 1e6:
        return f"{microseconds / 1e6:.2f} s"
    return f"{microseconds / 1e3:.{0 if microseconds >= 1e5 else 1 if microseconds >= 1e3 else 2}f} ms"


def _spread(result: Validation) -> str:
    return f"{100 * result.spread:.1f}" if result.labels else f"{result.spread:.3f}"


def _figures(result: Validation) -> dict[str, Any]:
    names = ("accuracy", "balanced_accuracy") if result.labels else ("r2", "mae")
    return {name: getattr(result, name) for name in names}


def _scores(result: Validation) -> dict[str, Any]:
    found = _figures(result) | {
        "baseline": result.baseline,
        "beats_baseline": result.beats_baseline,
        "spread": result.spread,
        "nodes": result.mean("nodes"),
        **{f"{step}_ms": round(result.mean(f"{step}_us") / 1000, 3) for step in ("read", "train", "test")},
        "train_rows": result.trials[0].train_rows,
        "test_rows": result.trials[0].test_rows,
        "scores": [
            trial.correct / trial.test_rows if result.labels else trial.figure for trial in result.trials
        ],
    }
    if not result.labels:
        return found
    return found | {
        "correct": result.correct,
        "wrong": result.wrong,
        "labels": result.labels,
        "recall": [recall for *_, recall in id3.precision_recall(result)],
        "confusion": result.confusion,
    }
