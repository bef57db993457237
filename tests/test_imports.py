"""Imports go one way, and the packages that only compute cannot reach a network or database."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest

MAY_USE = {
    "flux": ["detect", "extract", "seeds", "tei"],
    "seeds": ["detect"],
    "tei": ["extract.comment_keys", "extract.model"],
    "extract": ["detect"],
    "detect": [],
    "tests": ["detect", "extract", "flux", "seeds", "tei"],
}
SOURCE = [package for package in MAY_USE if package != "tests"]
# A package of flux imports only from the rows below its own. flux/*.py lies below them all.
ROWS = [
    ["cli"],
    ["web"],
    ["pipeline", "demo"],
    ["export"],
    ["study"],
    ["search", "report", "mine", "curate"],
    ["crawl", "posts", "find"],
    ["probe", "harvest", "clean"],
    ["corpus", "inputs"],
    ["store"],
    ["net", "warc"],
    ["text", "responses", "engine"],
]
OFFLINE = ["posts", "clean", "store", "corpus", "export", "search", "report", "curate"]
INPUT_AND_OUTPUT = [
    "aiohttp", "asyncio", "dbm", "distributed", "ftplib", "http.client", "http.server", "httpcore",
    "httpx", "requests", "shelve", "socket", "sqlite3", "ssl", "subprocess", "urllib.request",
    "urllib3",
]  # fmt: skip


def modules(package):
    """The name and the syntax tree of each module in the package."""
    folder = Path(next(iter(import_module(package.partition(".")[0]).__path__)))
    paths = sorted(folder.joinpath(*package.split(".")[1:]).rglob("*.py"))
    assert paths
    for path in paths:
        name = ".".join(path.relative_to(folder.parent).with_suffix("").parts)
        yield name, ast.parse(path.read_bytes())


def imports(package):
    """Each module of the package with each name that it imports, at any level."""
    for module, tree in modules(package):
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{module}: a relative import"
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((module, start + alias.name) for alias in node.names)


def within(name, modules):
    return any(f"{name}.".startswith(f"{module}.") for module in modules)


def package_and_row(name):
    package = f"{name}.".split(".")[1]
    return package, next((n for n, row in enumerate(ROWS) if package in row), len(ROWS))


@pytest.mark.parametrize("package", SOURCE)
def test_imports_go_one_way(package):
    ours, allowed = [*MAY_USE, "scripts"], [package, *MAY_USE[package]]

    assert [i for i in imports(package) if within(i[1], ours) and not within(i[1], allowed)] == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports within functions count, and so do those that serve only annotations."""
    ours = {name.removesuffix(".__init__") for package in SOURCE for name, _ in modules(package)}
    graph = TopologicalSorter()
    for package in SOURCE:
        for module, name in imports(package):
            imported = name if name in ours else name.rpartition(".")[0]
            graph.add(module.removesuffix(".__init__"), imported)
    graph.prepare()  # raises CycleError, which lists the circle


def test_every_package_of_flux_has_a_row():
    packages = {name.split(".")[1] for name, _ in modules("flux") if name.count(".") > 1}
    assert packages <= {package for row in ROWS for package in row}


def test_a_package_of_flux_imports_only_from_the_rows_below():
    wrong = []
    for module, name in imports("flux"):
        if within(name, ["flux"]) and module != "flux.__init__":  # which gathers the public names
            (package, row), (other, other_row) = package_and_row(module), package_and_row(name)
            if package != other and other_row <= row and not row == other_row == len(ROWS):
                wrong.append((module, name))
    assert wrong == []


@pytest.mark.parametrize("package", OFFLINE)
def test_the_stages_after_the_download_cannot_reach_the_network(package):
    assert [i for i in imports(f"flux.{package}") if within(i[1], ["flux.net"])] == []


@pytest.mark.parametrize("package", ["detect", "extract", "tei", "flux.responses"])
def test_computing_packages_import_no_network_or_database(package):
    assert [i for i in imports(package) if within(i[1], INPUT_AND_OUTPUT)] == []


def test_the_tests_import_no_script():
    assert [i for i in imports("tests") if within(i[1], ["scripts"])] == []


def test_a_class_name_is_used_once():
    trees = (tree for package in SOURCE for _, tree in modules(package))
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-c", "from flux.cli import main; main()"]
    done = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "typer" in loaded
    assert not loaded & {"distributed", "httpx", "numpy", "py3langid", "pyarrow", "trafilatura"}


def test_one_module_of_flux_opens_sqlite():
    opening = {module for module, name in imports("flux") if name == "sqlite3.connect"}
    for module, tree in modules("flux"):
        attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
        if any(ast.unparse(node) == "sqlite3.connect" for node in attributes):
            opening.add(module)
    assert opening == {"flux.store.database"}
