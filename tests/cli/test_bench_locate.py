"""`stillwatch bench locate`, with made-up sensors."""

import csv
import json
import socket
import subprocess
import threading

import pytest

STAGES = ["decode", "network", "flow", "fusion"]


@pytest.fixture(scope="module")
def video(tmp_path_factory, ffmpeg):
    path = tmp_path_factory.mktemp("video") / "<b>&.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc2=size=320x180:rate=5:duration=3", path)
    return path


@pytest.fixture
def sysfs(tmp_path):
    """No sensors, until a test adds some."""
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def jetson(sysfs):
    """An Orin Nano that draws 6 W, 2 W of it for its CPU and GPU, at 47.5 °C."""
    chip = "bus/i2c/drivers/ina3221/1-0040/hwmon/hwmon1"
    files = {"class/thermal/thermal_zone0/type": "cpu-thermal", "class/thermal/thermal_zone0/temp": 47500}
    for n, (label, milliamps) in enumerate([("VDD_IN", 1200), ("VDD_CPU_GPU_CV", 400)], 1):
        files |= {f"{chip}/in{n}_label": label, f"{chip}/in{n}_input": 5000, f"{chip}/curr{n}_input": milliamps}
    for name, text in files.items():
        (sysfs / name).parent.mkdir(parents=True, exist_ok=True)
        (sysfs / name).write_text(f"{text}\n")
    return sysfs


@pytest.fixture
def bench(stillwatch, video, sysfs):
    """Runs a short study. Its library path hides any real NVML behind a file that cannot be loaded."""
    (sysfs / "libnvidia-ml.so.1").touch()

    def run(*arguments, source=video):
        command = ["bench", "locate", source, "--steps", 1, "--device", "cpu", "--sysfs", sysfs, *arguments]
        (study,) = stillwatch.records(*command, env={"LD_LIBRARY_PATH": str(sysfs)})
        return study

    return run


def watts(figures):
    return figures["joules"] / figures["ms"] * 1000


def test_with_no_sensor_energy_is_null_and_cpu_time_stands_beside_it(bench, tmp_path):
    study = bench("--detector", "none", "--output", tmp_path / "study.html")
    (run,) = study["runs"]
    assert list(run["stages"]) == ["decode", "flow", "fusion"]
    for figures in [run, *run["stages"].values()]:
        assert (figures["joules"], figures["edp"]) == (None, None)
        assert figures["ms"] > 0
    assert run["cpu_ms"] > 0
    assert run["video_fps"] == pytest.approx(5 * run["fps"])
    assert study["sensor"]["covers"] is None
    assert "Energy is unavailable" in (tmp_path / "study.html").read_text()


def test_precisions_are_compared_by_energy_in_every_format(bench, jetson, tmp_path):
    outputs = [word for kind in ("json", "csv", "html") for word in ("--output", tmp_path / f"new/study.{kind}")]
    study = bench("--precision", "int8,fp32", *outputs)
    fp32, int8 = study["runs"]
    assert [(run["precision"], run["device"]) for run in study["runs"]] == [("fp32", "cpu"), ("int8", "cpu")]
    assert list(int8["stages"]) == STAGES
    for figures in [int8, *int8["stages"].values()]:
        assert watts(figures) == pytest.approx(6)
        assert figures["rails"] == pytest.approx({"VDD_IN": figures["joules"], "VDD_CPU_GPU_CV": figures["joules"] / 3})
        assert figures["edp"] == pytest.approx(figures["joules"] * figures["ms"])
    assert int8["edp_reduction"] == pytest.approx(fp32["edp"] / int8["edp"])
    assert int8["edp_sum_of_stages"] == pytest.approx(sum(stage["edp"] for stage in int8["stages"].values()))
    assert int8["peak_celsius"] == 47.5
    assert study["sensor"]["idle_watts"] == pytest.approx(6)
    assert study["sensor"]["covers"].endswith("(INA3221): VDD_IN")

    saved = json.loads((tmp_path / "new/study.json").read_text())
    assert saved["runs"] == study["runs"]
    assert {round(sample["watts"], 3) for sample in saved["sensor"]["series"]} == {6}
    rows = list(csv.DictReader((tmp_path / "new/study.csv").read_text().splitlines()))
    assert [row["stage"] for row in rows] == [*STAGES, "total"] * 2
    assert float(rows[-1]["joules"]) == int8["joules"]
    page = (tmp_path / "new/study.html").read_text()
    assert page.count("<svg") == 5
    assert study["recommended"] in page
    assert not any(text in page for text in ("<b>", "<script", "http", "src="))


def test_a_labelled_clip_is_scored_as_eval_scores_it(stillwatch, bench, data):
    clip = data / "boxes/campus"
    (run,) = bench("--precision", "fp32", source=clip / "video.mp4")["runs"]
    (score,) = stillwatch.records("eval", "boxes", clip, "--method", "paper", "--precision", "fp32", "--end", 1.5)
    assert run["agreement"] == 100
    assert [run[key] for key in ("corloc", "strict", "f1")] == [score[key] for key in ("corloc", "strict", "f1")]


@pytest.mark.slow
def test_exports_join_at_their_own_precision(stillwatch, bench, data, tmp_path):
    files = [tmp_path / f"my {precision}.onnx" for precision in ("int8", "fp32")]
    for file, precision in zip(files, ("int8", "fp32"), strict=True):
        stillwatch.run("models", "export", "detr-resnet-50", "--precision", precision, "--output", file)
    study = bench("--detector", *files, source=data / "clips/motorway-720p.mp4")
    int8, fp32 = study["runs"]
    assert (int8["precision"], fp32["precision"], fp32["speedup"]) == ("int8", "fp32", 1)
    assert int8["agreement"] > 70
    assert study["recommended"].startswith(f"--detector '{tmp_path}/my ")


def test_nvml_is_loaded_at_run_time(bench, sysfs):
    source = """
    #include <time.h>
    int nvmlInit_v2(void) { return 0; }
    int nvmlDeviceGetCount_v2(unsigned* count) { *count = 1; return 0; }
    int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** gpu) { *gpu = 0; return index; }
    int nvmlDeviceGetTemperature(void* gpu, int sensor, unsigned* celsius) { *celsius = 61; return sensor; }
    int nvmlDeviceGetTotalEnergyConsumption(void* gpu, unsigned long long* millijoules) {
      struct timespec now;
      clock_gettime(CLOCK_MONOTONIC, &now);
      *millijoules = 70e3 * (now.tv_sec + 1e-9 * now.tv_nsec);
      return 0;
    }"""
    compile_c = ["c++", "-x", "c", "-shared", "-fPIC", "-o", sysfs / "libnvidia-ml.so.1", "-"]
    subprocess.run(compile_c, input=source, text=True, check=True)
    study = bench("--detector", "none")
    assert watts(study["runs"][0]) == pytest.approx(70, rel=0.1)
    assert study["runs"][0]["peak_celsius"] == 61
    assert "whole GPU" in study["sensor"]["covers"]


def test_a_smartpower_that_hangs_up_at_once_is_an_error(stillwatch, video):
    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=lambda: server.accept()[0].close())
        thread.start()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        assert "one client at a time" in stillwatch.error("bench", "locate", video, "--smartpower", address)
        thread.join()


def test_bad_requests_get_one_line_and_keep_the_output(stillwatch, video, tmp_path):
    output = tmp_path / "study.json"
    output.write_text("earlier")
    study = ["bench", "locate", video, "--output", output]
    assert "absent.mp4" in stillwatch.error("bench", "locate", tmp_path / "absent.mp4", "--output", output)
    assert "absent.onnx" in stillwatch.error(*study, "--detector", "none", tmp_path / "absent.onnx")
    assert "not a folder" in stillwatch.error(*study, "--sysfs", tmp_path / "absent")
    assert "dla" in stillwatch.error(*study, "--device", "dla", "--detector", "none")
    assert "int8" in stillwatch.error(*study, "--precision", "int8", "--detector", "none")
    assert "--steps" in stillwatch.error(*study, "--steps", 0, status=2)
    assert "--rate" in stillwatch.error(*study, "--rate", 0, status=2)
    assert "--sample-rate" in stillwatch.error(*study, "--sample-rate", 501, status=2)
    assert ".html" in stillwatch.error("bench", "locate", video, "--output", tmp_path / "study.pdf", status=2)
    assert output.read_text() == "earlier"
