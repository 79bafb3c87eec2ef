"""A run's results as text for people and as facts for a JSON line."""

from datetime import datetime, timezone
from typing import Any

from id3.score.validation import Validation
from id3host.files import Data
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
        "heap_bytes": accuracy.heap,
        "model_sha256": accuracy.model_sha256,
    }
    if accuracy.test_sha256:
        found["test_sha256"] = accuracy.test_sha256
    if len(accuracy.curve) > 1:
        found["curve"] = [_scores(result) for result in accuracy.curve]
    return found


def text(accuracy: Accuracy, method: str, runner: Runner) -> str:
    result = accuracy.result
    lines = [f"{method}, {accuracy.algorithm}, on {runner}", ""]
    if len(accuracy.curve) > 1:
        lines.append("train rows  test rows  accuracy  spread   nodes")
        for each in accuracy.curve:
            train_rows, test_rows = _sides(each)
            figures = f"{each.accuracy:8.1%}  {100 * each.spread:6.1f}  {each.mean('nodes'):6.1f}"
            lines.append(f"{train_rows:10}  {test_rows:9}  {figures}")
        lines += ["", f"With {_sides(result)[0]} training rows:"]
    several = len(result.trials) > 1
    spread = f"standard deviation of {len(result.trials)} trees" if several else "standard error"
    times = [
        f"{step} {duration(result.mean(f'{step}_us'))}"
        for step in ("read", "train", "test")
        if result.mean(f"{step}_us")
    ]
    if len(times) == 1:
        times.append(f"{result.mean('test_us') / result.total:.1f} us a row")
    lines += [
        f"accuracy  {result.accuracy:.1%} +/- {100 * result.spread:.1f} ({spread})",
        f"rows      {result.correct} correct, {result.wrong} wrong",
        f"nodes     {result.mean('nodes'):.{int(several)}f}{' a tree' * several}",
        f"time      {', '.join(times)}{' a tree' * several}",
    ]
    if accuracy.heap:
        lines.append(f"heap      {accuracy.heap:,} bytes")
    return "\n".join([*lines, "", result.matrix()])


def duration(microseconds: float) -> str:
    if microseconds >= 1e6:
        return f"{microseconds / 1e6:.2f} s"
    return f"{microseconds / 1e3:.{0 if microseconds >= 1e5 else 1 if microseconds >= 1e3 else 2}f} ms"


def _sides(result: Validation) -> tuple[int, int]:
    first = result.trials[0]
    return first.train_rows, first.correct + first.wrong


def _scores(result: Validation) -> dict[str, Any]:
    train_rows, test_rows = _sides(result)
    return {
        "accuracy": result.accuracy,
        "spread": result.spread,
        "correct": result.correct,
        "wrong": result.wrong,
        "nodes": result.mean("nodes"),
        **{f"{step}_ms": round(result.mean(f"{step}_us") / 1000, 3) for step in ("read", "train", "test")},
        "train_rows": train_rows,
        "test_rows": test_rows,
        "scores": [trial.correct / (trial.correct + trial.wrong) for trial in result.trials],
        "labels": result.labels,
        "confusion": result.confusion,
    }
