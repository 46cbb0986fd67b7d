import pytest
from typer.testing import CliRunner

from rown_geoopt.cli.app import app


@pytest.fixture
def rown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line, catch_exceptions=False)
