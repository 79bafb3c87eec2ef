"""Host tools for id3: files, boards, deployment, runs, export and pictures."""

import sys
from typing import Any

_EXPORTS = ("ID3Classifier", "ID3Regressor", "from_sklearn")

# On a PC, `import id3` imports this package for its kernels. In a notebook that also brings the views.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    from id3host.notebook import load_ipython_extension

    load_ipython_extension(_shell)


def __getattr__(name: str) -> Any:
    """scikit-learn is optional and slow to load, so what needs it is imported on first use."""
    if name not in _EXPORTS:
        raise AttributeError(f"module 'id3host' has no attribute {name!r}")
    try:
        from id3host.sklearn import convert, estimator
    except ModuleNotFoundError as error:
        raise ImportError(f'{name} needs scikit-learn: in the checkout, pip install ".[sklearn]"') from error
    return getattr(convert if name == "from_sklearn" else estimator, name)
