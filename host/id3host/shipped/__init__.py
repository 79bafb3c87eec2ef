"""Where the datasets and the code for boards are: inside this package in a wheel, or in a checkout."""

from pathlib import Path

import id3

_HERE = Path(__file__).parent


def _folder(in_checkout: str) -> Path:
    packaged = _HERE / Path(in_checkout).name
    return packaged if packaged.is_dir() else _HERE.parents[2] / in_checkout


LIBRARY = Path(id3.__file__).parent
AGENT = _folder("device/agent")
DEMOS = _folder("device/demos")
TEMPLATES = _folder("device/templates")
DATASETS = _folder("datasets")
GESTURES = DATASETS / "generated_gestures"


def datasets() -> dict[str, Path]:
    """The shipped datasets by name, such as "iris"."""
    return {path.stem: path for path in sorted(DATASETS.glob("*.csv"))}
