"""A real local cluster of two worker processes."""

import os
import signal
import threading
import time

import pytest
import starbalance as sb
from distributed import Client, LocalCluster
from polars.testing import assert_frame_equal


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        yield client


def test_a_worker_killed_mid_job_changes_nothing(client):
    study = {"sweep": {"strategy": ["miner", "trader"]}, "set": {"days": 100}, "seeds": 4001}
    victim, pid = next(iter(client.run(os.getpid).items()))
    killed = []

    def kill_once_it_is_playing():
        while len(client.processing().get(victim, ())) == 0 or not client.has_what().get(victim):
            time.sleep(0.005)
        os.kill(pid, signal.SIGKILL)
        killed.append(time.monotonic())

    threading.Thread(target=kill_once_it_is_playing, daemon=True).start()
    summary = sb.run("campaign", client=client, **study).summary
    assert killed and pid not in client.run(os.getpid, on_error="ignore").values()
    assert_frame_equal(summary, sb.run("campaign", **study).summary, check_exact=True)


def test_rows_travel_only_when_asked_for(client, monkeypatch, tmp_path):
    sizes, play_shards = [], sb._commands.play_shards

    def measured(*arguments):
        for shard in play_shards(*arguments):
            sizes.append(len(shard))
            yield shard

    monkeypatch.setattr(sb._commands, "play_shards", measured)
    (tmp_path / "rules.toml").write_text("duel.base_damage = 30")
    study = {"seeds": 300_000, "rules": tmp_path / "rules.toml", "derive": {"slow": "rounds > 5"}}
    here = sb.run("duel", out=tmp_path / "here", raw="parquet", **study)
    there = sb.run("duel", client=client, **study)
    assert sum(sizes) < 300_000
    assert_frame_equal(there.runs, here.runs, check_exact=True)
    assert sum(sizes) > 8 * 300_000
    sb.run("duel", client=client, out=tmp_path / "there", raw="parquet", **study)
    for file in sb.load(tmp_path / "here").manifest["files"]:
        assert (tmp_path / "there" / file).read_bytes() == (tmp_path / "here" / file).read_bytes()
