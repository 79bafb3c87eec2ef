"""Reading and training inside an asyncio program: other tasks run between the steps."""

import asyncio

from ..base.steps import Status
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Progress, Steps
    from ..data.table import Table
    from ..tree import Tree


async def read_csv_async(path: "Any", progress: "Progress" = None, **options: "Any") -> "Table":
    """`read_csv`, to be awaited."""
    from ..data.table import csv_steps

    status = Status()
    return await _run(csv_steps(status, path, options), status, progress)


async def train_async(table: "Table", progress: "Progress" = None, **options: "Any") -> "Tree":
    """`train`, to be awaited."""
    from .training import steps

    status = Status()
    return await _run(steps(status, table, **options), status, progress)


async def _run(steps: "Steps", status: Status, progress: "Progress") -> "Any":
    try:
        for _ in steps:
            if progress:
                progress(status)
            await asyncio.sleep(0)
    finally:
        steps.close()
    return status.result
