import chomptab
import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch, doctest_namespace):
    monkeypatch.chdir(tmp_path)
    doctest_namespace["chomptab"] = chomptab
