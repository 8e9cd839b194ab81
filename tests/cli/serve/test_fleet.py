"""The manifests of deploy/, from a real API server to the programs that their pods would run."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from cluster import Cluster
from rig import Broker, Service, camera, eventually

DEPLOY = Path(__file__).parents[3] / "deploy"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if not os.environ.get("STILLWATCH_KUBERNETES"):
        pytest.skip("needs Kubernetes: make test-fleet")
    with Cluster(os.environ["STILLWATCH_KUBERNETES"], tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster.boot()


@pytest.fixture
def deploy(tmp_path):
    """A copy to edit."""
    return shutil.copytree(DEPLOY, tmp_path / "deploy")


def edit(file, pattern, replacement):
    text, count = re.subn(pattern, replacement, file.read_text())
    assert count > 0
    file.write_text(text)


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [("periodSeconds", "period", "unknown field"), ("runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity")],
)
def test_the_cluster_refuses_a_spoilt_manifest(cluster, deploy, right, wrong, complaint):
    edit(deploy / "serve/statefulset.yaml", right, wrong)
    done = cluster.ask("apply", "--validate=strict", "--dry-run=server", "-k", deploy / "serve")
    assert done.returncode != 0 and complaint in done.stderr


def test_shards_share_the_cameras_and_a_further_one_takes_its_share(cluster, deploy, stillwatch, running, tmp_path):
    broker = running(Broker(tmp_path))
    names = ["gate", "yard", *(f"camera-{number}" for number in range(58))]
    site = deploy / "serve/site.toml"
    edit(site, '"mosquitto"', f'"127.0.0.1"\nport = {broker.port}')
    edit(site, r"\w+\.example", "127.0.0.1:1")
    site.write_text(site.read_text() + "".join(camera(name=name, url="absent") for name in names[2:]))
    secrets = ["--from-literal=STILLWATCH_TOKEN=open sesame", "--from-literal=CAMERA_PASSWORD=secret"]
    cluster.kubectl("create", "secret", "generic", "stillwatch", *secrets)

    def start(pod):
        arguments, env = cluster.command_of(pod, tmp_path)
        (container,) = pod["spec"]["containers"]
        # Here the shards share one address.
        assert arguments[0] == "serve"
        assert arguments[-2:] == ["--listen", f"0.0.0.0:{container['ports'][0]['containerPort']}"]
        options = {"name": pod["metadata"]["name"], "env": env}
        shard = running(Service(stillwatch.path, tmp_path, *arguments[1:-2], "--detector", "none", **options))
        shard.get(container["livenessProbe"]["httpGet"]["path"], headers={"Host": "10.1.2.3:8420"})
        shard.get("/metrics", status=401)
        shard.token = "open sesame"
        return shard

    def run(count):
        """Which shard has each camera, as Prometheus and Home Assistant both see it."""
        edit(deploy / "serve/statefulset.yaml", r"replicas: \d+", f"replicas: {count}")
        cluster.kubectl("apply", "--validate=strict", "-k", deploy / "serve")
        label = "app.kubernetes.io/name=stillwatch"
        cluster.pods(label, count)
        cluster.kubectl("delete", "pods", "--selector", label, "--wait=false")  # With no nodes, no rollout goes on.
        listener = running(broker.subscribe())
        eventually(lambda: broker.log.count("New client connected") > connections)
        shards = [start(pod) for pod in cluster.pods(label, count)]

        pattern = r'stillwatch_looks_total\{camera="(.*)"'
        watched = [(name, k) for k in range(count) for name in re.findall(pattern, shards[k].get("/metrics").decode())]
        assert sorted(name for name, _ in watched) == sorted(names)
        eventually(lambda: len(listener.messages(".*/event")) >= len(names))
        assert sorted(json.loads(event)["camera"] for _, event in listener.messages(".*/event")) == sorted(names)
        for name, k in watched:
            device = json.loads(listener.last(f"homeassistant/device/stillwatch_{name}/config"))
            assert device["components"]["status"]["availability"] == [{"topic": f"stillwatch/status-{k}"}]
        for k, shard in enumerate(shards):
            assert listener.last(f"stillwatch/status-{k}") == b"online"
            assert shard.log.count("connected to the MQTT broker") == 1  # Nobody took its client id.
            shard.stop()
        return dict(watched)

    connections = 0
    three = run(3)
    connections = broker.log.count("New client connected")
    four = run(4)
    moved = [name for name in names if three[name] != four[name]]
    assert {four[name] for name in moved} == {3}
    assert len(moved) == pytest.approx(len(names) / 4, abs=7)


def test_the_jobs_pods_do_each_file_once(cluster, stillwatch, ffmpeg, tmp_path):
    cluster.kubectl("create", "--validate=strict", "-k", DEPLOY / "batch")
    footage = tmp_path / "footage"
    (footage / "in").mkdir(parents=True)
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=64x48", "-frames", 20, footage / "in/%d.jpg")
    commands = [cluster.command_of(pod, tmp_path) for pod in cluster.pods("job-name=stillwatch-batch", 4)]

    def run_all():
        shares = [stillwatch.records(*arguments, "--detector", "none", env=env) for arguments, env in commands]
        return sorted(record["input"] for share in shares for record in share)

    assert run_all() == sorted(map(str, (footage / "in").iterdir()))
    assert len(list((footage / "out").glob("*.jsonl"))) == 20
    assert run_all() == []
