"""Imports go one way, and the packages that only compute cannot reach a network or database."""

import ast
import subprocess
import sys

import pytest

from tests.support import ROOT

MAY_USE = {
    "flux": ["detect", "extract", "seeds", "tei"],
    "seeds": ["detect"],
    "tei": ["extract.model"],
    "extract": ["detect"],
    "detect": [],
}
INPUT_AND_OUTPUT = [
    "asyncio", "dbm", "distributed", "ftplib", "http.client", "http.server", "httpcore", "httpx",
    "requests", "shelve", "socket", "sqlite3", "ssl", "subprocess", "urllib.request", "urllib3",
]  # fmt: skip


def imports(package):
    """Each name that the package imports, at any level, with the place."""
    paths = sorted((ROOT / package).rglob("*.py"))
    assert paths
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                place = f"{path.relative_to(ROOT)}:{node.lineno}"
                assert not getattr(node, "level", 0), f"{place}: a relative import"
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((place, start + alias.name) for alias in node.names)


def within(name, modules):
    return any(f"{name}.".startswith(f"{module}.") for module in modules)


@pytest.mark.parametrize("package", MAY_USE)
def test_imports_go_one_way(package):
    ours, allowed = [*MAY_USE, "tests", "scripts"], [package, *MAY_USE[package]]

    assert [i for i in imports(package) if within(i[1], ours) and not within(i[1], allowed)] == []


@pytest.mark.parametrize("package", ["detect", "extract", "tei"])
def test_computing_packages_import_no_network_or_database(package):
    assert [i for i in imports(package) if within(i[1], INPUT_AND_OUTPUT)] == []


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-c", "from flux.cli import main; main()"]
    done = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "typer" in loaded
    assert not loaded & {"distributed", "httpx", "numpy", "py3langid", "pyarrow", "trafilatura"}
