"""The rules of docs/architecture.md, checked on the source."""

import ast
import graphlib
import itertools
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

import id3

ROOT = Path(__file__).parents[1]
LAYERS = ["", "model", "data", "learn", "score", "teach"]  # the first is the core, with base/
# Where `id3.NAME` and a Tree's methods are found. Only these reach down, and only inside a function.
ENTRANCES = {"id3.public", "id3.tree", "id3.model.methods"}
# What the host may import besides `id3` itself.
FOR_TOOLS = {
    "id3.bytecode",
    "id3.columns",
    "id3.base.errors",
    "id3.base.files",
    "id3.base.keys",
    "id3.tree",
    "id3.base.untidy",
    "id3.viper",
    "id3.model.anomaly",
    "id3.model.keying",
    "id3.model.nodes",
    "id3.model.routes",
    "id3.model.rows",
    "id3.model.stream",
    "id3.model.text",
    "id3.model.values",
    "id3.data.options",
    "id3.learn.options",
    "id3.score.evaluation",
    "id3.score.folds",
    "id3.score.validation",
    "id3.teach.learner",
}
# Constants that mean the same wherever they are declared, besides those of `columns` and `nodes`.
EVERYWHERE = {"FILE_HEADER", "MAGIC", "MOST_CLASSES", "NO_TOTAL", "SAW_MISSING"}


def parsed(folder):
    for path in sorted(folder.rglob("*.py")):
        parts = path.relative_to(folder.parent).with_suffix("").parts
        yield ".".join(parts).removesuffix(".__init__"), path, ast.parse(path.read_text(encoding="utf-8"))


LIBRARY = {name: (path, source) for name, path, source in parsed(ROOT / "device" / "id3")}


def imports(source, package):
    """Yield (library module, name taken from it or None, whether inside a function) for each real import."""
    waiting = [(source, False)]
    for node, lazy in waiting:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            continue
        if isinstance(node, ast.Import):
            yield from ((alias.name, None, lazy) for alias in node.names if alias.name in LIBRARY)
        elif isinstance(node, ast.ImportFrom):
            above = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            module = ".".join(above + [node.module] * bool(node.module))
            for alias in node.names:
                if f"{module}.{alias.name}" in LIBRARY:
                    yield f"{module}.{alias.name}", None, lazy
                elif module in LIBRARY:
                    yield module, alias.name, lazy
        inside = lazy or isinstance(node, ast.FunctionDef)
        waiting += [(child, inside) for child in ast.iter_child_nodes(node)]


@cache
def imports_of(name):
    path, source = LIBRARY[name]
    return list(imports(source, name if path.stem == "__init__" else name.rpartition(".")[0]))


def layer(name):
    folder = LIBRARY[name][0].parent
    return LAYERS.index("" if folder.name in ("id3", "base") else folder.name)


def constants(name):
    """Return the values of a module's `const`s, by their names without a leading underscore."""
    scope = {"const": lambda value: value}
    for node in LIBRARY[name][1].body:
        if isinstance(node, ast.Assign) and ast.unparse(node.value).startswith("const("):
            exec(ast.unparse(node), scope)
    imported = {taken for _, taken, _ in imports_of(name)}  # a module with both X and _X means two things
    found = {key.lstrip("_"): value for key, value in scope.items() if key.isupper()}
    return {key: value for key, value in found.items() if key not in imported}


def test_imports_are_found_wherever_they_stand():
    assert ("id3.loading", "read", True) in imports_of("id3.tree")
    assert ("id3.base.files", None, False) in imports_of("id3.model.save")
    assert "id3.tree" not in [module for module, *_ in imports_of("id3.model.nodes")]  # only for types


def test_a_file_imports_only_from_its_own_layer_and_those_above():
    wrong = {
        f"{name} imports {module}"
        for name in LIBRARY
        for module, _, lazy in imports_of(name)
        if layer(module) > layer(name) and not (name in ENTRANCES and (lazy or module in ENTRANCES))
    }
    assert not wrong, "\n".join(sorted(wrong))


def test_no_import_runs_in_a_circle():
    try:
        graphlib.TopologicalSorter({name: {m for m, *_ in imports_of(name)} for name in LIBRARY}).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_the_library_leaves_the_table_of_modules_alone():
    for name, (_, source) in LIBRARY.items():
        deleted = [ast.unparse(node) for node in ast.walk(source) if isinstance(node, ast.Delete)]
        assert not [text for text in deleted if "sys.modules" in text], name


def test_constants_declared_twice_agree():
    """A kernel can use only its own module's constants, so some are declared again."""
    values = {name: constants(name) for name in LIBRARY}
    shared = EVERYWHERE | set(values["id3.columns"]) | set(values["id3.model.nodes"])
    neighbours = {
        frozenset((name, module))
        for name in LIBRARY
        for module, *_ in imports_of(name)
        if layer(name) == layer(module)
    }
    compared, wrong = 0, defaultdict(dict)
    for one, other in itertools.combinations(LIBRARY, 2):
        for key in values[one].keys() & values[other].keys():
            if key in shared or {one, other} in neighbours:
                compared += 1
                if values[one][key] != values[other][key]:
                    wrong[key] |= {one: values[one][key], other: values[other][key]}
    assert not wrong, "\n".join(f"{key}: {found}" for key, found in wrong.items())
    assert compared > 100


def test_the_host_imports_only_public_names():
    wrong = {
        f"{name} imports {taken or 'all'} from {module}"
        for name, _, source in parsed(ROOT / "host" / "id3host")
        for module, taken, _ in imports(source, name)
        if (taken or "").startswith("_")
        or not (module in FOR_TOOLS or (module == "id3" and (not taken or hasattr(id3, taken))))
    }
    assert not wrong, "\n".join(sorted(wrong))
