"""Host tools for id3: files, boards, deployment, runs, export and pictures."""

import sys
from importlib import import_module
from typing import Any

# Imported on first use: scikit-learn is optional, and slow to load.
_EXPORTS = {
    "ID3Classifier": "sklearn.estimator",
    "ID3Regressor": "sklearn.estimator",
    "from_sklearn": "sklearn.convert",
}

# On a PC, `import id3` imports this package for its kernels. In a notebook that also brings the views.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    import_module("id3host.notebook").load_ipython_extension(_shell)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'id3host' has no attribute {name!r}")
    try:
        return getattr(import_module(f"id3host.{_EXPORTS[name]}"), name)
    except ModuleNotFoundError as error:
        raise ImportError(f'{name} needs scikit-learn: in the checkout, pip install ".[sklearn]"') from error
