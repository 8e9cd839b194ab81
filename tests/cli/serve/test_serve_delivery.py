"""Every stored alarm reaches every output, whatever is away meanwhile."""

import json
import random
import signal
import time

import pytest
from rig import Broker, Process, WebServer, camera, certificate, eventually, free_port, table, tool

GATE = table("[camera.line]", name="kerb", points=[0.5, 0, 0.5, 1])
CROSSING = table("[rule]", name="through", line="kerb")


class Receiver:
    """A webhook's receiver, which answers with `status`."""

    def __init__(self, status=204):
        self.status, self.taken = status, []

    def __call__(self, handler):
        event = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        status = self.status
        if status == 204:
            self.taken.append(event)
        handler.reply(status)


def alarms_in(service):
    return sorted(service.get("/api/events?alarm=true&limit=1000")["events"], key=lambda event: event["id"])


def ids(events):
    """In the order in which they first came."""
    return list(dict.fromkeys(event["id"] for event in events))


@pytest.mark.parametrize("status", [503, 401])
def test_alarms_wait_through_an_outage_and_a_crash(serve, running, tmp_path, passing, status):
    receiver, port = Receiver(status), free_port()
    hook = table("[webhook]", url=running(WebServer(receiver)).url("/"), alarms_only=True)
    service = serve(config=table("mqtt", host="localhost", port=port) + hook + camera(url=passing) + GATE + CROSSING)
    behind = {"webhook 1 is behind", "the MQTT broker is behind"}
    eventually(lambda: behind <= set(service.get("/healthz")["problems"]) and service.log.count("is behind") == 2)
    eventually(lambda: len(alarms_in(service)) >= 2)
    due = ids(alarms_in(service))
    service.kill()

    receiver.status = 204
    broker = running(Broker(tmp_path, port))
    listener = running(broker.subscribe())
    eventually(lambda: "New client connected" in broker.log)
    service = serve("site.toml")
    eventually(lambda: ids(receiver.taken)[: len(due)] == due)
    eventually(lambda: ids(json.loads(text) for _, text in listener.messages(".*/alarm"))[: len(due)] == due)
    assert service.get("/healthz")["status"] == "ok"

    service.stop()
    service = serve("site.toml")
    eventually(lambda: service.announced(kind="online")[:1] and receiver.taken[-1]["id"] > service.announced()[0]["id"])
    assert [event["id"] for event in receiver.taken].count(due[0]) == 1


def test_an_alarm_that_is_refused_for_itself_holds_up_no_other(serve, running, passing):
    receiver = Receiver(400)
    hook = table("[webhook]", url=running(WebServer(receiver)).url("/"), alarms_only=True)
    service = serve(config=hook + camera(url=passing) + GATE + CROSSING)
    eventually(lambda: service.get("/api/status")["webhooks"][0]["lost"])
    receiver.status = 204
    assert eventually(lambda: receiver.taken)[0]["id"] > alarms_in(service)[0]["id"]


@pytest.mark.parametrize("trust", ["ca_file", "system", None])
def test_a_webhook_trusts_the_authority_that_it_is_told_to(serve, running, tmp_path, quiet, trust):
    receiver, pem = Receiver(), certificate(tmp_path, "hook")
    hook = {"url": running(WebServer(receiver, tls=pem)).url("/")} | ({"ca_file": pem} if trust == "ca_file" else {})
    env = {"SSL_CERT_FILE": str(pem)} if trust == "system" else {}
    service = serve(quiet, config=table("[webhook]", **hook), env=env)
    eventually(lambda: receiver.taken if trust else "certificate" in service.log)
    assert bool(receiver.taken) == bool(trust)


@pytest.mark.slow
def test_a_hundred_kills_lose_no_alarm_and_repeat_none(serve, running, tmp_path, passing):
    chance, receiver, port, web_port = random.Random(1), Receiver(), free_port(), free_port()
    hook = table("[webhook]", url=f"http://127.0.0.1:{web_port}/", alarms_only=True)
    cameras = "".join(camera(name=f"c{n}", url=passing) + GATE for n in range(3))
    rules = CROSSING + table("[rule]", name="arrival")
    config = table("mqtt", host="127.0.0.1", port=port) + hook + cameras + rules
    held, listeners = {}, []

    def start(part):
        if part == "service":
            return serve(config=config)
        if part == "receiver":
            return running(WebServer(receiver, port=web_port))
        # A broker that has no subscriber takes alarms and drops them, so the service is held still until it has one.
        if "service" in held:
            held["service"].process.send_signal(signal.SIGSTOP)
        broker = running(Broker(tmp_path, port))
        listeners.append(running(broker.subscribe()))
        probe = [tool("mosquitto_pub"), "-h", "127.0.0.1", "-p", port, "-t", "probe", "-m", "1", "-r"]
        running(Process(tmp_path, "probe", *probe))
        eventually(lambda: listeners[-1].last("probe"))
        if "service" in held:
            held["service"].process.send_signal(signal.SIGCONT)
        return broker

    parts = ["broker", "receiver", "service"]
    kills = 0
    while kills < 100:
        for part in parts:
            if part not in held and chance.random() < 0.7:
                held[part] = start(part)
        time.sleep(chance.uniform(0.1, 3))
        if held:
            victim = chance.choice(sorted(held))
            held.pop(victim).kill()
            if victim == "broker":
                listeners[-1].kill()
            kills += 1
    for part in parts:
        held[part] = held.get(part) or start(part)

    stored = alarms_in(held["service"])
    assert len(stored) > 50
    eventually(lambda: ids(receiver.taken)[: len(stored)] == ids(stored))
    published = lambda: (json.loads(text) for one in listeners for _, text in one.messages(".*/alarm"))  # noqa: E731
    eventually(lambda: ids(published())[: len(stored)] == ids(stored))
    raised = [(event["camera"], event["track"], *event["alarms"]) for event in stored]
    assert len(set(raised)) == len(raised)
