"""The algorithms and their options. The library, the command and the estimator all list them from here."""

from ..base.errors import check_choice, check_count, check_names, option, refuse
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

# What each option may be: (str, its choices), (int, least, most) or (float, above, below), with None for
# no limit; (dict, a choice) is that choice, or a number for each label.
OPTIONS: "dict[str, tuple[Any, ...]]" = {
    "criterion": (str, "entropy", "gain_ratio", "gini"),
    "split": (str, "multiway", "binary", "subset"),
    "max_depth": (int, 0, None),
    "max_nodes": (int, 1, None),
    "max_bytes": (int, 1, None),
    "class_weight": (dict, "balanced"),
    "seed": (int, None, None),
    "undecided": (str, "majority", "random"),
    "trees": (int, 1, 1000),
    "generations": (int, 1, 1 << 29),
    "seconds": (float, 0, 1_000_000),
    "population": (int, 2, 1000),
    "patience": (int, 1, 1 << 29),
    "prefer": (str, "size", "accuracy"),
    "false_alarms": (float, 0, 0.5),
}
COMMON = {
    "max_depth": None,
    "max_nodes": None,
    "max_bytes": None,
    "class_weight": None,
    "seed": 0,
    "undecided": "majority",
}


# A learner is a generator of (status, table, options) that returns a model. Each is imported when wanted.
def _auto() -> "Any":
    from .auto import learn

    return learn


def _plain() -> "Any":
    from .grow import learn

    return learn


def _forest() -> "Any":
    from .forest import learn

    return learn


def _boost() -> "Any":
    from .boost import learn

    return learn


def _evolve() -> "Any":
    from .evolve import learn

    return learn


def _regression() -> "Any":
    from .regression import learn

    return learn


def _anomaly() -> "Any":
    from .anomaly import learn

    return learn


# Each algorithm's learner, and the options that it takes besides COMMON, with their defaults.
ALGORITHMS: "dict[str, tuple[Any, dict[str, Any]]]" = {
    "auto": (_auto, {"criterion": "entropy", "split": None}),
    "id3": (_plain, {"criterion": "entropy", "split": "multiway"}),
    "cart": (_plain, {"criterion": "gini", "split": "binary"}),
    "forest": (_forest, {"criterion": "entropy", "split": "subset", "trees": 10}),
    "boost": (_boost, {"split": "subset", "trees": None}),
    "evolve": (
        _evolve,
        {"generations": None, "seconds": None, "population": 20, "patience": 40, "prefer": "size"},
    ),
    "anomaly": (_anomaly, {"false_alarms": 0.02}),
}
# The learners for a label that is a number. `anomaly` refuses one in its own words.
FOR_NUMBERS = {
    "auto": _regression,
    "cart": _regression,
    "forest": _forest,
    "boost": _boost,
    "anomaly": _anomaly,
}


def learner(algorithm: str, for_number: bool) -> "Any":
    if for_number and algorithm not in FOR_NUMBERS:
        raise ValueError(
            "%s learns classes, and the label is a number: use %s, or another algorithm"
            % (option("algorithm", algorithm), option("label_type", "str"))
        )
    return (FOR_NUMBERS[algorithm] if for_number else ALGORITHMS[algorithm][0])()


def settle(algorithm: "str | None", given: "dict[str, Any]") -> "dict[str, Any]":
    """Return every option of `algorithm`, as given or by default, and its name. None is not giving one."""
    check_choice("algorithm", algorithm, ALGORITHMS)
    algorithm = algorithm or "auto"
    options: dict[str, Any] = COMMON.copy()
    options.update(ALGORITHMS[algorithm][1])
    for name in given and sorted(given):
        value = given[name]
        if name not in OPTIONS:
            check_names((name,), options, "algorithm '%s'" % algorithm)
        if value is not None:
            if name not in options:
                takers = [option("algorithm", a) for a in sorted(ALGORITHMS) if name in ALGORITHMS[a][1]]
                raise ValueError("%s needs %s" % (option(name), " or ".join(takers)))
            _check(name, value, *OPTIONS[name])
            options[name] = value
    options["algorithm"] = algorithm
    return options


def _check(name: str, value: "Any", kind: type, *allowed: "Any") -> None:
    if kind is str:
        check_choice(name, value, allowed)
    elif kind is float:
        if not (isinstance(value, (int, float)) and allowed[0] < value < allowed[1]):
            refuse(name, "a number above %s and under %s" % allowed, value)
    elif kind is dict:
        if not isinstance(value, dict) and value not in allowed:
            refuse(name, "%r or a dict by label" % allowed, value)
    elif allowed[0] is not None:
        check_count(name, value, *allowed)
    elif not isinstance(value, int):
        refuse(name, "a whole number", value)
