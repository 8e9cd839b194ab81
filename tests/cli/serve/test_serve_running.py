"""Configuration, reloads, limits, crashes and a full disk."""

import random
import resource
import signal
import sqlite3
import time

import pytest
from rig import PASSWORD, camera, eventually, render, table, toml

GATE = '[[camera]]\nname = "gate"\nurl = "rtsp://127.0.0.1:1/"\n'


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("\nmax_temprature = 70", ':2: unknown key "max_temprature"; did you mean "max_temperature"?'),
        ("[[cameras]]", ':1: unknown key "cameras"; did you mean "camera"?'),
        (GATE + "pasword = 'x'", ':4: unknown key "pasword"; did you mean "password"?'),
        (GATE + "looks = '5'", ':4: "looks" must be a number from 0.001 to 1000, with no quotes'),
        (GATE + f"password = f{PASSWORD}", ":4: Error while parsing"),
        (GATE + "password_env = 'NOT_SET_ANYWHERE'", ':4: "password_env" names an environment variable'),
        (GATE + GATE, ':4: there is already a camera named "gate"'),
        (GATE + "classes = ['lorry']", ':1: there is no class "lorry"'),
        (GATE + "[[camera.zone]]\nname = 'a'\npoints = [[0, 0], [640, 0], [0, 480]]", ':6: "points" must hold'),
        (GATE + "[[rule]]\nname = 'a'\ncamera = 'gaet'", ':4: the rule "a" names the camera "gaet", which does not'),
        (GATE + "[[rule]]\nname = 'a'\nlabel = 'person'", ':4: the rule "a" names the label "person"'),
        (GATE + "[[rule]]\nname = 'a'\nevents = ['enter']", 'did you mean "entered"?'),
        (GATE + "[[rule]]\nname = 'a'\nevents = 'blind'\nlabel = 'unnamed'", ':7: "label" does not apply to "blind"'),
        (GATE + "[[rule]]\nname = 'a'\nevents = 'stopped'\ndwell = 5", ':7: "dwell" does not apply to "stopped"'),
        (GATE + "[[rule]]\nname = 'a'\nevents = 'lingered'", 'which needs a "dwell"'),
        (GATE + "frozen_after = 0\n[[rule]]\nname = 'a'\nevents = 'frozen'", ':5: the rule "a" can never fire'),
        (GATE + "[[rule]]\nname = 'a'\nhours = '10pm-6am'", ':6: "hours" must be'),
        (f"[[camera]]\nurl = 'admin:{PASSWORD}@camera/live'", ':2: "url" must start like rtsp://'),
        ("[[camera]]\nurl = 'absent.mp4'", ':1: "url" names absent.mp4, which does not exist'),
        ('[[camera]]\nurl = "C:\\Users\\gate.mp4"', ":2: a backslash is written \\\\"),
        (GATE + "looks\u00a0= 2", ":4: this line has a no-break space"),
        (GATE + "password = \u201cx\u201d", ":4: this line has curly quotes"),
        (GATE + "[étage]", ":4: Error while parsing key"),
        (GATE + "password = é", ":4: Error while parsing value"),
        pytest.param("a." * 200_000 + "a = 1", "a key has more than 1000 parts", id="deep"),
        ("sysfs = '.'\nmax_watts = 5", "there is no power sensor"),
    ],
)
def test_a_wrong_configuration_is_refused_with_its_line(stillwatch, tmp_path, config, expected):
    (tmp_path / "site.toml").write_text(config)
    line = stillwatch.error("serve", "site.toml", "--check", "--detector", "none", status=2, cwd=tmp_path)
    assert expected in line and "p@s" not in line


def test_a_rule_on_a_class_that_its_camera_leaves_out_is_refused(stillwatch, tmp_path):
    (tmp_path / "site.toml").write_text(GATE + toml(classes=["car"]) + table("[rule]", name="a", label="person"))
    assert "can never fire" in stillwatch.error("serve", "site.toml", "--check", status=2, cwd=tmp_path)


def test_check_starts_and_writes_nothing(stillwatch, tmp_path):
    (tmp_path / "site.toml").write_bytes(("\ufeffdetector = 'none'\n" + GATE).replace("\n", "\r\n").encode())
    urls = ["rtsp://127.0.0.1:1/a", "rtsp://127.0.0.1:1/b"]
    records = stillwatch.records("serve", "site.toml", *urls, "--check", cwd=tmp_path)
    assert [record["name"] for record in records] == ["gate", "127.0.0.1", "127.0.0.1-2"]
    assert [path.name for path in tmp_path.iterdir()] == ["site.toml"]
    assert "no such file" in stillwatch.error("serve", "site.tml", cwd=tmp_path)


def test_a_reload_leaves_unchanged_cameras_running(serve, tmp_path, quiet):
    def config(looks, *others):
        return camera(name="changed", url=quiet, looks=looks) + "".join(camera(name=n, url=quiet) for n in others)

    service = serve(config=config(5, "removed", "kept"))
    eventually(lambda: len(service.announced(kind="online")) == 3)
    (tmp_path / "site.toml").write_text("nonsense = 1")
    service.process.send_signal(signal.SIGHUP)
    eventually(lambda: "site.toml:1: unknown key" in service.log)
    assert len(service.get("/api/cameras")) == 3

    zone = table("[camera.zone]", name="all", points=[0, 0, 1, 1])
    (tmp_path / "site.toml").write_text(toml(threads=1) + config(2, "new", "kept") + zone)
    service.process.send_signal(signal.SIGHUP)
    eventually(lambda: len(service.announced(kind="online")) == 5 and "needs a restart" in service.log)
    assert sorted(event["camera"] for event in service.announced()[3:]) == ["changed", "new"]
    assert [state["name"] for state in service.get("/api/cameras")] == ["changed", "new", "kept"]
    assert service.camera("kept")["zones"] == {"all": 0}


def test_it_slows_down_while_it_is_too_hot_or_draws_too_much(serve, tmp_path, quiet):
    files = {"thermal/thermal_zone0/type": "cpu", "hwmon/hwmon0/name": "ina226"}
    heat, power = "thermal/thermal_zone0/temp", "hwmon/hwmon0/power1_input"

    def write(values):
        for name, value in values.items():
            path = tmp_path / "sys/class" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            with path.open("r+") as file:  # In place and at one length, as a sensor's file never is empty.
                file.write(f"{value}\n")

    write(files | {heat: 85000, power: 2000000})
    service = serve(quiet, config=toml(sysfs="sys", max_temperature=70, max_watts=5))
    eventually(lambda: service.camera("quiet")["slowed"] == "temperature" and service.get("/api/status")["pace"] < 0.3)
    assert service.get("/api/status")["thermometer"] == "cpu" and "thermometer cpu" in service.log
    first, started = service.camera("quiet")["looks"], time.monotonic()
    eventually(lambda: service.camera("quiet")["looks"] >= first + 3)
    assert time.monotonic() - started > 1
    write({heat: 40000, power: 9000000})
    eventually(lambda: service.camera("quiet")["slowed"] == "power")
    write({power: 1000000})
    eventually(lambda: service.get("/api/status")["pace"] == 1)
    assert service.get("/api/status")["joules"] > 5
    assert "stillwatch_energy_joules_total" in service.get("/metrics").decode()


def test_kill_9_loses_no_announced_event(serve, passing):
    config = "".join(camera(name=str(n), url=passing) for n in range(8))
    announced = []
    chance = random.Random(1)
    for _ in range(4):
        service = serve(config=config)
        wanted = chance.randint(1, 14)
        while len(service.lines) < wanted:
            assert service.process.poll() is None
        service.kill()
        announced += service.announced()

    service = serve()
    stored = service.get("/api/events?limit=1000")["events"]
    assert len({event["id"] for event in announced}) == len(announced)
    for event in announced:
        assert event in stored and service.get(event["snapshot"])


def test_a_full_disk_is_reported_and_the_watching_goes_on(serve, passing):
    service = serve(passing)
    service.wait_for("passing", "online")
    # No file may grow past this, which the database has passed and the logs have not.
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
    eventually(lambda: service.announced(id=None))
    assert service.get("/healthz") == {"status": "degraded", "problems": ["events cannot be stored"]}
    assert "cannot store events" in service.log and "stillwatch_store_writable 0" in service.get("/metrics").decode()
    assert service.get("/api/events")["events"][-1]["kind"] == "online"

    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    eventually(lambda: service.announced()[-1]["id"])
    assert service.get("/healthz")["status"] == "ok"


def test_data_of_a_newer_version_is_refused(stillwatch, tmp_path):
    arguments = ["serve", "--listen", "127.0.0.1:0", "--detector", "none", "--data", tmp_path]
    database = sqlite3.connect(tmp_path / "events.sqlite")
    database.execute("PRAGMA user_version = 3")
    database.close()
    assert "events.sqlite was written by a newer" in stillwatch.error(*arguments)
    (tmp_path / "cameras.json").write_text('{"version": 2}')
    assert "cameras.json: it was written by a newer" in stillwatch.error(*arguments)


def test_a_scene_state_is_announced_and_is_unknown_once_the_lens_is_covered(serve, stillwatch, tmp_path, ffmpeg):
    blocked = "drawbox=60:30:200:120:blue:fill"
    for state, filters in {"clear": "null", "blocked": blocked}.items():
        (tmp_path / "lessons" / state).mkdir(parents=True)
        video = render(tmp_path / f"{state}.mp4", 1, filters=filters)
        ffmpeg("-i", video, tmp_path / "lessons" / state / "%d.jpg")
    stillwatch.run("train", tmp_path / "lessons", "--output", tmp_path / "gate.model", "--backbone", "mobilenetv3")
    render(tmp_path / "gate.mp4", 30, filters=f"{blocked}:enable='gte(t,2)',drawbox=c=black:t=fill:enable='gte(t,9)'")
    service = serve(
        config=camera(url="gate.mp4", scene_model="gate.model") + table("[rule]", name="b", state="blocked")
    )

    assert service.wait_for("gate", "blind")["scene"]["label"] == "unknown"
    states = [(event["state"], event["alarms"]) for event in service.announced(kind="state")]
    assert states == [("clear", []), ("blocked", ["b"]), ("unknown", [])]


def test_cameras_share_one_detector_and_name_what_they_see(serve, data):
    video = data / "boxes/campus/video.mp4"
    config = camera(name="a", url=video) + camera(name="b", url=video) + table("[rule]", name="who", label="person")
    service = serve(config=config, detector="detr-resnet-50")
    for name in "ab":
        eventually(lambda name=name: service.announced(camera=name, label="person", alarms=["who"]), 120)
        assert service.camera(name)["stages"]["network"]["calls"] > 0
    assert service.get("/api/status")["precision"]
