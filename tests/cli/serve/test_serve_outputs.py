"""MQTT against a real mosquitto, webhooks, and shards."""

import json
import re
import signal
import subprocess

from rig import AWKWARD_NAME, PASSWORD, Broker, WebServer, camera, certificate, eventually, free_port, table, tool


def test_home_assistant_is_told_again_after_the_broker_restarts(serve, running, tmp_path, passing, quiet):
    broker = running(Broker(tmp_path))
    mqtt = table("mqtt", host="127.0.0.1", port=broker.port)
    gate = camera(name=AWKWARD_NAME, url=passing) + table("[camera.line]", name="{{ 1 }}'", points=[0.5, 0, 0.5, 1])
    rule = table("[rule]", name="through", direction="right")
    zone = table("[camera.zone]", name="left half", points=[0, 0, 0.5, 1])
    listener = running(broker.subscribe())
    service = serve(config=mqtt + gate + zone + camera(url=quiet) + rule)
    key = service.camera(AWKWARD_NAME)["id"]
    discovery = f"homeassistant/device/stillwatch_{key}/config"

    assert json.loads(eventually(lambda: listener.last(f"stillwatch/{key}/alarm")))["event_type"] == "through"
    assert listener.last(f"stillwatch/{key}/snapshot").startswith(b"\xff\xd8")
    assert all(re.fullmatch(r"[\w/-]+", topic, re.ASCII) for topic, _ in listener.messages(".*"))
    device = json.loads(listener.last(discovery))
    assert device["device"]["name"] == AWKWARD_NAME and device["origin"]["name"]
    state = json.loads(listener.last(f"stillwatch/{key}/state"))
    for component in device["components"].values():
        assert component["platform"] and re.fullmatch(r"[\w-]+", component["unique_id"], re.ASCII)
        if "value_template" in component:
            group, member = re.search(r"value_json\.(\w+)(?:\['([\w-]+)'\])?", component["value_template"]).groups()
            assert group in state and (member is None or member in state[group])

    broker.kill()
    listener.kill()
    eventually(lambda: service.get("/healthz")["status"] == "degraded")
    before = len(service.announced())
    eventually(lambda: len(service.announced()) > before)
    # Held still, so that the listener is there before the service is.
    service.process.send_signal(signal.SIGSTOP)
    broker = running(Broker(tmp_path, broker.port))
    listener = running(broker.subscribe())
    eventually(lambda: "New client connected" in broker.log)
    service.process.send_signal(signal.SIGCONT)
    missed = service.announced()[before]
    eventually(lambda: missed in [json.loads(payload) for _, payload in listener.messages(".*/event")])
    late = running(broker.subscribe())
    retained = {"stillwatch/status", discovery, f"stillwatch/{key}/state", "stillwatch/quiet/state"}
    eventually(lambda: retained <= {topic for topic, _ in late.messages(".*", retained=True)})
    assert late.last("stillwatch/status") == b"online"
    stale_will = ["-h", "127.0.0.1", "-p", str(broker.port), "-t", "stillwatch/status", "-m", "offline", "-r"]
    subprocess.run([tool("mosquitto_pub"), *stale_will], check=True)
    eventually(lambda: [payload for _, payload in late.messages("stillwatch/status")][-2:] == [b"offline", b"online"])

    (tmp_path / "site.toml").write_text(mqtt + gate + rule)
    service.ask("POST", "/api/reload")
    eventually(lambda: late.last("homeassistant/device/stillwatch_quiet/config") == b"")
    eventually(lambda: b"left half" not in late.last(discovery))
    assert any({"platform": "sensor"} in json.loads(p)["components"].values() for _, p in late.messages(discovery))
    service.kill()
    eventually(lambda: late.last("stillwatch/status") == b"offline")


def test_mqtt_with_tls_and_a_password(serve, running, tmp_path, quiet):
    for name in "broker", "stranger":
        certificate(tmp_path, name)
    subprocess.run([tool("mosquitto_passwd"), "-c", "-b", "passwords", "site", PASSWORD], cwd=tmp_path, check=True)
    broker = running(Broker(tmp_path, settings="certfile broker.pem\nkeyfile broker.key\npassword_file passwords"))
    listener = running(broker.subscribe("--cafile", "broker.pem", "-u", "site", "-P", PASSWORD))

    def start(password, host="127.0.0.1", **tls):
        mqtt = table("mqtt", host=host, port=broker.port, username="site", password_env="BROKER", **tls)
        return serve(quiet, config=mqtt, env={"BROKER": password})

    for password, tls, cause in [
        (PASSWORD, {"ca_file": "stranger.pem"}, "certificate"),
        (PASSWORD, {"ca_file": "broker.pem", "host": "localhost"}, "certificate"),
        (PASSWORD, {"tls": True}, "certificate"),
        (PASSWORD + "x", {"ca_file": "broker.pem"}, "not authorised"),
    ]:
        with start(password, **tls) as service:
            eventually(lambda: "warning: the MQTT broker" in service.log)
            assert cause in service.log and PASSWORD not in service.log
    assert listener.lines == []
    with start(PASSWORD, ca_file="broker.pem") as service:
        eventually(lambda: listener.last("stillwatch/quiet/state"))
        assert "stillwatch_mqtt_connected 1" in service.get("/metrics").decode()
    eventually(lambda: listener.last("stillwatch/status") == b"offline")


def test_webhooks_retry_within_bounds_and_never_hold_each_other_up(serve, running, passing):
    posts = {"/flaky": [], "/broken": [], "/refusing": [], "/hanging": [], "/alarms": []}

    def answer(handler):
        mine = posts[handler.path.removesuffix("/secret")]
        mine.append(json.loads(handler.rfile.read(int(handler.headers["Content-Length"]))))
        if "hanging" in handler.path:
            handler.server.closed.wait()
        allowed = handler.headers["Authorization"] == "Bearer abc"
        statuses = {"/flaky": 503 if len(mine) < 3 else 204, "/refusing": 404, "/alarms": 200 if allowed else 401}
        handler.reply(statuses.get(handler.path, 500))

    web = running(WebServer(answer))
    service = serve(
        passing,
        config=table("[webhook]", url=web.url("/flaky"))
        + table("[webhook]", url=web.url("/broken/secret"), retries=2, events="online")
        + table("[webhook]", url=web.url("/refusing"), events="online")
        + table("[webhook]", url=web.url("/alarms"), alarms_only=True, token="abc")
        + table("[webhook]", url=web.url("/hanging"))
        + table("[webhook]", url=f"http://127.0.0.1:{free_port()}/", retries=0, events="online")
        + table("[rule]", name="anything"),
    )
    eventually(lambda: [hook["lost"] for hook in service.get("/api/status")["webhooks"]] == [0, 1, 1, 0, 0, 1])
    eventually(lambda: len(posts["/flaky"]) >= 4 and posts["/alarms"])
    assert [event["id"] for event in posts["/flaky"][:4]] == [1, 1, 1, 2]
    assert (len(posts["/broken"]), len(posts["/refusing"])) == (3, 1)
    assert all(event["alarms"] == ["anything"] for event in posts["/alarms"])
    assert "secret" not in service.log + service.get("/metrics").decode()


def test_three_shards_watch_every_camera_exactly_once(serve, running, tmp_path):
    broker = running(Broker(tmp_path))
    listener = running(broker.subscribe())
    eventually(lambda: "New client connected" in broker.log)
    names = [f"camera-{number}" for number in range(20)]
    config = table("mqtt", host="127.0.0.1", port=broker.port) + "".join(camera(name=n, url="absent") for n in names)
    shards = [serve("--shard", f"{k}/3", "--data", f"data-{k}", config=config) for k in range(3)]

    assert sorted(state["name"] for shard in shards for state in shard.get("/api/cameras")) == sorted(names)
    eventually(lambda: len(listener.messages(".*/event")) == len(names))
    assert sorted(json.loads(payload)["camera"] for _, payload in listener.messages(".*/event")) == sorted(names)
    shards[1].kill()
    eventually(
        lambda: [listener.last(f"stillwatch/status-{k}") for k in range(3)] == [b"online", b"offline", b"online"]
    )
