"""redden with Hugging Face `datasets`, Arrow, pandas and Ray."""

import datetime
import decimal
import json
import os
import signal
import subprocess
import sys

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ray
from conftest import PAIR, ROOT, command

import redden.ray


@pytest.mark.parametrize(("kind", "name"), [("parquet", "rows.parquet"), ("json", "rows.jsonl")])
def test_datasets_loads_our_files_and_we_read_what_it_writes(conversations, tmp_path, kind, name):
    command("dataset", "translate", conversations, "--only-missing", "-o", tmp_path / name)
    rows = datasets.Dataset.from_parquet if kind == "parquet" else datasets.Dataset.from_json
    rows = rows(str(tmp_path / name), cache_dir=str(tmp_path))
    assert [[turn["from"] for turn in row["conversations"]] for row in rows] == [["human", "gpt"]] * 2
    getattr(rows, f"to_{kind}")(tmp_path / f"their-{name}")
    assert (
        json.loads(command("dataset", "score", tmp_path / f"their-{name}", "--json", "--no-report"))["agree"]
        == 2
    )


def table_of(conversations, tmp_path):
    command("dataset", "translate", conversations, "--only-missing", "-o", tmp_path / "ours.parquet")
    return pq.read_table(tmp_path / "ours.parquet")


def test_parquet_columns_keep_their_types_and_values(conversations, tmp_path):
    own = {
        "hash": pa.array([2**64 - 1, None], pa.uint64()),
        "price": pa.array([decimal.Decimal("1.10"), None], pa.decimal128(20, 2)),
        "when": pa.array([1, 2], pa.timestamp("ns", "Europe/Oslo")),
        "took": pa.array([datetime.timedelta(1), None]),
        "kind": pa.array(["a", "a"]).dictionary_encode(),
        "counts": pa.array([[(1, 2.5)], []], pa.map_(pa.int8(), pa.float32())),
        "digest": pa.array([b"\xff\x00", b"ab"], pa.binary(2)),
        "nothing": pa.nulls(2),
        "reason": pa.array([3, 4], pa.int16()),
    }
    turns = table_of(conversations, tmp_path)["conversations"].to_pylist()
    weighted = [[turn | {"weight": float("nan")} for turn in row] for row in turns]
    given = pa.table({"conversations": weighted, **own}, metadata={"by": "me"})
    pq.write_table(given, tmp_path / "in.parquet", compression="brotli")
    command("dataset", "translate", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    given, written = (pq.read_table(tmp_path / name) for name in ("in.parquet", "out.parquet"))
    assert written.select(list(own)).equals(given.select(list(own)))
    assert written.schema.field("conversations").type == given.schema.field("conversations").type
    assert [str(turn["weight"]) for turn in written["conversations"].to_pylist()[0]] == ["nan"] * 2
    assert written.schema.metadata[b"by"] == b"me" and written["redden_verdict"].to_pylist() == ["agree"] * 2


def test_files_as_pandas_saves_them_score_alike(conversations, tmp_path):
    table = table_of(conversations, tmp_path)
    frame = table.to_pandas()
    frame.to_json(tmp_path / "default.json")
    frame.to_json(tmp_path / "indented.json", orient="records", indent=2)
    frame.to_json(tmp_path / "lines.jsonl.gz", orient="records", lines=True)
    (tmp_path / "nan.jsonl").write_text(
        "".join(json.dumps(row | {"loss": float("nan")}) + "\n" for row in table.to_pylist())
    )
    pq.write_to_dataset(table, tmp_path / "shards", max_rows_per_file=1, row_group_size=1)
    (tmp_path / "shards" / "dataset_info.json").write_text("{}")
    clean = command("dataset", "score", conversations, "--json", "--no-report")
    for name in ["default.json", "indented.json", "lines.jsonl.gz", "nan.jsonl", "shards"]:
        assert command("dataset", "score", tmp_path / name, "--json", "--no-report") == clean, name


def test_the_reward_example(conversations, tmp_path):
    environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    line = [sys.executable, ROOT / "examples/reward.py", conversations]
    printed = subprocess.check_output(line, text=True, env=environment)
    assert [line.split()[1:] for line in printed.splitlines()] == [["1.0", "0.0"]] * 2


@pytest.fixture(scope="module")
def cluster():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray.init(
        "local",
        num_cpus=2,
        include_dashboard=False,
        object_store_memory=200 << 20,
        _node_ip_address="127.0.0.1",
    )
    yield
    ray.shutdown()


def dying_once(marker, after):
    """A step that kills its worker at that row. Ray fuses it with the step before, whose work is lost too."""

    def step(row):
        with open(f"{marker}.count", "a") as count:
            count.write(".")
            due = count.tell() >= after
        if due and not os.path.exists(marker):
            os.mkdir(marker)
            os.kill(os.getpid(), signal.SIGKILL)
        return row

    return step


def test_ray_jobs_survive_a_killed_worker(cluster, tmp_path):
    tree = tmp_path / "tree"
    tree.mkdir()
    for number in range(3):
        (tree / f"{number}.cu").write_text(f"// {number}\n{PAIR.read_text()}")
    (tree / "broken.cu").write_text("nonsense")
    alone = tmp_path / "alone.jsonl"
    command(
        "dataset",
        "build",
        tree,
        "--shape",
        "conversations",
        "--levels",
        "3",
        "--target",
        "gfx1201",
        "-o",
        alone,
    )

    rows = redden.ray.build(tree, shape="conversations", levels=[3], target="gfx1201").map(
        dying_once(tmp_path / "built", 3)
    )
    rows.write_parquet(str(tmp_path / "rows"))
    rows = ray.data.read_parquet(str(tmp_path / "rows"))
    expected = sorted(map(json.loads, alone.read_text().splitlines()), key=lambda row: row["id"])
    assert sorted(rows.take_all(), key=lambda row: row["id"]) == expected

    summary = redden.ray.summary(
        redden.ray.score(rows, target="gfx1201").map(dying_once(tmp_path / "scored", 3))
    )
    assert summary == json.loads(
        command("dataset", "score", alone, "--target", "gfx1201", "--json", "--no-report")
    )
    assert summary["agree"] == 6 and (tmp_path / "built").exists() and (tmp_path / "scored").exists()
