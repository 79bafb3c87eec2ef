"""What a score says of an anomaly model, for which accuracy and a baseline would mislead."""

from typing import Any

from id3.score.evaluation import Score

_NAMES = {"normal": "false alarms", "anomaly": "caught"}


def counts(score: Score) -> list[tuple[str, int, int]]:
    """(name, rows called anomalies, rows) for each true label."""
    called = score.labels.index("anomaly")
    return [
        (_NAMES.get(label, f"alarms for {label}"), row[called], sum(row))
        for label, row in zip(score.labels, score.confusion, strict=True)
        if any(row)
    ]


def lines(score: Score) -> list[str]:
    found = counts(score)
    width = max(len(name) for name, *_ in found)
    return [f"{name:{width}}  {called / rows:.1%} ({called} of {rows})" for name, called, rows in found]


def facts(score: Score) -> dict[str, Any]:
    """The share of each true label's rows that were called anomalies."""
    labels = [str(label) for label, row in zip(score.labels, score.confusion, strict=True) if any(row)]
    shares = {label: called / rows for label, (_, called, rows) in zip(labels, counts(score), strict=True)}
    return {"false_alarms": shares.get("normal"), "caught": shares.get("anomaly"), "alarms": shares}
