"""`redden` is the build tree's under tools/test, and the wheel's under tools/release."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAIR = ROOT / "tests/cli/fixtures/pair.cu"


def command(*arguments, **options):
    line = [sys.executable, "-m", "redden", *map(str, arguments)]
    return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


@pytest.fixture(scope="session")
def cubin(tmp_path_factory):
    path = tmp_path_factory.mktemp("cubin") / "pair.cubin"
    subprocess.run(["nvcc", "-cubin", "-arch=sm_89", PAIR, "-o", path], check=True)
    return path


@pytest.fixture(scope="session")
def conversations(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "rows.parquet"
    command("dataset", "build", PAIR, "--shape", "conversations", "--levels", "3", "-o", path)
    return path


@pytest.fixture(scope="session")
def pairs(conversations):
    """The SASS and the RDNA3 of `scale`, and of `count`."""
    lines = command("dataset", "translate", conversations, "--only-missing", "-o", "-").splitlines()
    rows = sorted(map(json.loads, lines), key=lambda row: "scale" not in row["kernel"])
    return [[turn["value"] for turn in row["conversations"]] for row in rows]
