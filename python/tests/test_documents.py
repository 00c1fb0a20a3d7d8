"""The examples in the docstrings, the manual and the notebook."""

import doctest
import importlib
import pkgutil
from pathlib import Path

import chomptab
import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[2]


def all_examples():
    names = [found.name for found in pkgutil.iter_modules(chomptab.__path__, "chomptab.")]
    modules = [importlib.import_module(name) for name in ["chomptab", *names]]
    finder = doctest.DocTestFinder()
    found = [test for m in modules for test in finder.find(m, globs={"chomptab": chomptab})]
    return [test for test in found if test.examples]


@pytest.mark.parametrize("examples", all_examples(), ids=lambda test: test.name)
def test_docstring(examples):
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_every_function_has_an_example():
    functions = {name for name in chomptab.__all__ if name.islower()}
    assert len(functions) > 15
    assert functions <= {test.name.rpartition(".")[2] for test in all_examples()}


def test_manual():
    ran = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8")
    assert ran.attempted > 10 and ran.failed == 0


def test_notebook():
    notebook = nbformat.read(ROOT / "python/tour.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    nbclient.NotebookClient(notebook).execute()
    shown = [output.data for cell in code for output in cell.outputs if "data" in output]
    assert any("image/png" in data for data in shown)
    # As published.
    assert any("0.762" in data["text/plain"] and "0.224" in data["text/plain"] for data in shown)
