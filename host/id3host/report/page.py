"""Fills the page's template."""

import hashlib
from base64 import b64encode
from itertools import islice
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

import id3
from id3.model.nodes import walk
from id3.score.validation import Validation
from id3host.pictures import render
from id3host.pictures.colours import colour
from id3host.pictures.lettering import drawable
from id3host.report.chart import Chart
from id3host.report.footprint import footprint
from id3host.report.routes import fields, routes
from id3host.report.study import Study
from id3host.runs import alarms
from id3host.runs.report import duration, extent, figure, holding_out, number, verdict

MOST_NODES = 500
MOST_RULES = 500

_SIGNATURE = b'<meta name="generator" content="id3 '


def to_html(study: Study) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: drawable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(duration=duration, percent=_percent, count="{:,.0f}".format)
    environment.filters.update(figure=figure, number=number, spread=_spread)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
    tree, score = study.model.tree, study.accuracy.result
    depths = [depth for root in tree.roots for node, depth, *_ in walk(tree, root) if not node.kind]
    classes = id3.precision_recall(score)
    is_anomaly = tree.algorithm == "anomaly"
    headings = len(tree.roots) if len(tree.roots) > 1 else 0
    return environment.get_template("page.html").render(
        study=study,
        tree=tree,
        score=score,
        version=id3.__version__,
        picture=Markup(render(tree, "svg", most_nodes=MOST_NODES).decode()),
        depth=max(depths),
        rule_count=len(depths),
        rules=list(islice(tree.lines("rules"), MOST_RULES)),
        more_rules=len(depths) + headings > MOST_RULES,
        colours=[colour(index) for index in range(len(score.labels))],
        classes=classes,
        weakest=min(
            (each for each in classes if each[2] is not None), key=lambda each: each[2], default=None
        ),
        verdict=not is_anomaly and verdict(score),
        alarms=is_anomaly and alarms.counts(score),
        extent=extent(tree),
        holding_out=holding_out(score),
        footprint=footprint(tree, study.model.content),
        importance=id3.importance(tree),
        routes=routes(tree),
        fields=fields(tree),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),  # no other script may run
        by_rows=study.by_rows and Chart(study.by_rows, [each.mean("train_rows") for each in study.by_rows]),
        by_size=len(study.by_size) > 1
        and Chart([each.result for each in study.by_size], [each.model_bytes for each in study.by_size]),
    )


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURE in file.read(200)


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def _spread(result: Validation) -> str:
    return f"{result.spread:.1%}" if result.labels else f"{result.spread:.3f}"
