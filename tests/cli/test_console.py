import os
import subprocess
import sys

import pytest
import torch
import typer

from rown_geoopt.cli.console import plain_errors

PROGRAM = """
import pathlib, sys, typer
from rown_geoopt.cli.app import app, main

@app.command()
def speak():
    for _ in range(20_000):
        typer.echo("Poincaré 犬")
    pathlib.Path(sys.argv[0]).with_name("done").touch()

main()
"""


def test_a_command_outlives_a_narrow_console_and_a_closed_pipe(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM, encoding="utf-8")
    env = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, tmp_path / "program.py", "speak"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline().strip() == b"Poincar\xe9 \\u72ac"
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)
    assert (tmp_path / "done").exists()


@pytest.mark.parametrize("allocate", [bytearray, torch.empty])
def test_running_out_of_memory_is_explained(capsys, allocate):
    with pytest.raises(typer.Exit), plain_errors():
        allocate(2**58)
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Error: Out of memory")
    assert "--dim" in line


def test_a_fault_of_the_program_keeps_its_traceback():
    with pytest.raises(RuntimeError, match="size"), plain_errors():
        torch.ones(2) + torch.ones(3)
