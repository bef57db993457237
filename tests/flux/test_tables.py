"""A value gives the same cell in every table, and no cell runs in a spreadsheet."""

import ast
import csv
import io

import pytest

from flux.tables import in_columns, write_table
from tests.test_imports import SOURCE, imports, modules


def cell(value, dialect="csv", raw=False):
    stream = io.StringIO()
    write_table(stream, ["value", "next"], [[value, 1]], dialect, raw)
    stream.seek(0)
    [row] = csv.DictReader(stream, delimiter="\t" if dialect == "tsv" else ",")
    return row["value"]


@pytest.mark.parametrize("dialect", ["csv", "tsv"])
@pytest.mark.parametrize("text", ["=1", "+1", "-1+2", "@anna", " =1", "＝1", "-A1", "--cmd"])
def test_a_formula_gets_an_apostrophe_unless_cells_are_raw(text, dialect):
    assert cell(text, dialect) == f"'{text}"
    assert cell(text, dialect, raw=True) == text


@pytest.mark.parametrize("dialect", ["csv", "tsv"])
@pytest.mark.parametrize("text", ["", "a=1", "-", "+", "--", "@", "-0.12", '"', "10\xa0km"])
def test_text_that_cannot_run_stays_as_it_is(text, dialect):
    assert cell(text, dialect) == text


def test_white_space_does_not_hide_a_formula():
    assert [cell(text) for text in ("\t1", "\r\n1", " \n=1")] == ["'\t1", "'\r\n1", "' \n=1"]
    assert cell("\n=1", "tsv") == "' =1"


def test_a_row_of_tsv_takes_one_line():
    assert cell("a\tb\r\nc\u2028d", "tsv") == "a b c d"
    assert cell("a\tb\nc") == "a\tb\nc"


@pytest.mark.parametrize("raw", [False, True])
def test_no_cell_steers_a_terminal(raw):
    assert cell("a\x1b[2J\udc80", raw=raw) == "a�[2J�"


def test_numbers_are_rounded_but_not_to_nothing():
    numbers = [-1, None, 2 / 3, -1 / 3e9, 0.0]
    assert list(map(cell, numbers)) == ["-1", "", "0.666667", "-3.33e-10", "0.0"]


def test_rows_are_written_as_they_come():
    stream = io.StringIO()

    def records():
        yield {"b": 2, "=a": 1}
        assert stream.getvalue() == "'=a\tb\n1\t2\n"
        yield {"b": 3}

    assert write_table(stream, ["=a", "b"], in_columns(["=a", "b"], records()), "tsv") == 2
    assert stream.getvalue().endswith("\n\t3\n")


def test_nothing_else_makes_a_csv_writer():
    writers = {"csv.writer", "csv.DictWriter", "pyarrow.csv"}
    found = set()
    for package in SOURCE:
        found |= {module for module, name in imports(package) if name in writers}
        for module, tree in modules(package):
            attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
            if any(ast.unparse(n) in writers for n in attributes if "riter" in n.attr):
                found.add(module)
    assert found == {"flux.tables"}
