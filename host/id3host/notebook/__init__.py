"""Has Jupyter show a tree as its picture, and a table, score, gains and trace as tables.

The views are registered with IPython by the classes' names, so the library itself knows nothing of them.
"""

from collections.abc import Callable
from typing import Any

_VIEWS = {
    "id3.tree.Tree": "tree",
    "id3.data.table.Table": "table",
    "id3.score.evaluation.Score": "score",
    "id3.score.gains.Gains": "gains",
    "id3.score.tracing.Trace": "trace",
}


def load_ipython_extension(shell: Any) -> None:
    formatters = shell.display_formatter.formatters
    for name, view in _VIEWS.items():
        formatters["text/html"].for_type(name, _html_view(view))
        formatters["text/plain"].for_type(name, lambda value, printer, _cycle: printer.text(str(value)))


def _html_view(view: str) -> Callable[[Any], str]:
    def html(value: Any) -> str:
        from id3host.notebook.views import render  # not sooner: this runs while `id3` is being imported

        return render(view, value)

    return html
