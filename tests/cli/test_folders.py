"""Folders of inputs, shared between shards and written into a folder of results."""

import json
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

LOCATE = ("locate", "--detector", "none")


@pytest.fixture(scope="module")
def footage(ffmpeg, tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    for state, pattern in (("bars", "smptebars"), ("clock", "testsrc")):
        (folder / state).mkdir()
        picture = ("-f", "lavfi", "-i", f"{pattern}=s=96x64:r=5,noise=alls=30:allf=t")
        ffmpeg(*picture, "-frames", 9, folder / state / "%d.jpg")
        ffmpeg(*picture, "-t", 2, folder / state / "1.mp4")
    return folder


@pytest.fixture(scope="module")
def model(stillwatch, footage, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    stillwatch.run("train", footage, "--backbone", "mobilenetv3", "--no-motion", "--output", path)
    return path


@pytest.fixture(params=["locate", "classify"])
def command(request):
    return LOCATE if request.param == "locate" else ("classify", "--model", request.getfixturevalue("model"))


def results_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.jsonl")}


def test_shards_at_once_write_what_one_run_prints_and_a_rerun_skips_it(stillwatch, command, footage, tmp_path):
    whole = stillwatch.run(*command, ".", "--threads", 1, cwd=footage).stdout
    assert stillwatch.run(*command, ".", "--threads", 3, cwd=footage).stdout == whole
    expected = {}
    for line in whole.splitlines(keepends=True):
        name = json.loads(line)["input"].removeprefix("./") + ".jsonl"
        expected[name] = expected.get(name, "") + line

    def run_shard(k):
        return stillwatch.run(*command, ".", "--shard", f"{k}/3", "--output", tmp_path / "out", cwd=footage).stdout

    with ThreadPoolExecutor() as pool:
        shares = list(pool.map(run_shard, range(3)))
    assert all(shares) and sorted("".join(shares).splitlines()) == sorted(whole.splitlines())
    assert results_in(tmp_path / "out") == expected and len(expected) == 20

    elsewhere = shutil.copytree(footage, tmp_path / "mounted here")
    (tmp_path / "out/bars/1.mp4.jsonl").unlink()
    again = stillwatch.run(*command, elsewhere, "--output", tmp_path / "out", "--threads", 1, "--start", 0)
    assert {json.loads(line)["input"] for line in again.stdout.splitlines()} == {str(elsewhere / "bars/1.mp4")}
    assert "skipped 19 of 20" in again.stderr
    assert "other options" in stillwatch.error(*command, footage, "--output", tmp_path / "out", "--rate", 3, status=2)


def test_a_share_is_the_same_wherever_the_folder_is(stillwatch, footage, tmp_path):
    def share(*inputs):
        return [record["input"].split("/")[-2:] for record in stillwatch.records(*LOCATE, *inputs, "--shard", "1/3")]

    elsewhere = shutil.copytree(footage, tmp_path / "other")
    assert share(footage) == share(f"{elsewhere}/") == share(*sorted(elsewhere.glob("*/*"))) != []


def test_a_shard_with_nothing_to_do_succeeds(stillwatch, footage, tmp_path):
    outputs = [tmp_path / "0.json", tmp_path / "1.json"]
    for k, output in enumerate(outputs):
        stillwatch.run(*LOCATE, footage / "bars/1.jpg", "--shard", f"{k}/2", "--output", output)
    assert sorted(len(json.loads(output.read_text())["images"]) for output in outputs) == [0, 1]


def test_a_model_counts_by_its_content(stillwatch, footage, model, tmp_path):
    classify = ("classify", footage / "bars/1.jpg", "--output", tmp_path / "out", "--model")
    assert stillwatch.records(*classify, model) != []
    assert stillwatch.records(*classify, shutil.copy(model, tmp_path / "copy")) == []
    stillwatch.run("train", footage, "--backbone", "mobilenetv3", "--method", "paper", "--output", tmp_path / "copy")
    assert "another model" in stillwatch.error(*classify, tmp_path / "copy", status=2)


def test_a_file_that_fails_is_not_done(stillwatch, ffmpeg, footage, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(footage / "bars/1.jpg", tmp_path / "in")
    ffmpeg("-i", footage / "bars/1.mp4", "-c", "copy", "-movflags", "faststart", tmp_path / "whole.mp4")
    (tmp_path / "in/1.mp4").write_bytes((tmp_path / "whole.mp4").read_bytes()[:-100])
    for _ in range(2):
        assert "cut short" in stillwatch.run(*LOCATE, "in", "--output", "out.d/", status=1, cwd=tmp_path).stderr
        assert list(results_in(tmp_path / "out.d")) == ["1.jpg.jsonl"]
    shutil.copy(tmp_path / "whole.mp4", tmp_path / "in/1.mp4")
    assert {r["input"] for r in stillwatch.records(*LOCATE, "in", "--output", "out.d", cwd=tmp_path)} == {"in/1.mp4"}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_ended_is_finished_by_the_next(stillwatch, footage, tmp_path, ending):
    (tmp_path / "in").mkdir()
    for number in range(60):
        (tmp_path / f"in/{number:0200}.mp4").symlink_to(footage / "clock/1.mp4")
    arguments = [*LOCATE, "in", "--rate", "5", "--output", "out"]
    # It cannot finish, since its lines overfill the pipe.
    with subprocess.Popen([stillwatch.path, *arguments], stdout=subprocess.PIPE, cwd=tmp_path) as process:
        for _ in range(15):
            process.stdout.readline()
        process.send_signal(ending)
        process.stdout.read()
    done = len(results_in(tmp_path / "out"))
    assert process.returncode != 0 and 0 < done < 60
    assert len(stillwatch.records(*arguments, cwd=tmp_path)) == 10 * (60 - done)
    assert [text.count("\n") for text in results_in(tmp_path / "out").values()] == [10] * 60


def test_what_would_lose_results_is_refused(stillwatch, footage, model, tmp_path):
    def refusal(*arguments):
        return stillwatch.error(*arguments, status=2, cwd=tmp_path)

    assert "no other --output" in refusal(*LOCATE, footage, "--output", "out", "--output", "all.csv")
    assert "takes the results of files" in refusal(*LOCATE, footage, "--endless", "--output", "out")
    assert "K from 0 to N-1" in refusal(*LOCATE, footage, "--shard", "3/3")
    assert "every input" in refusal("classify", footage, "--model", model, "--sequence", "--shard", "0/2")
    assert "every input" in refusal(*LOCATE, footage, "--config", "a.toml", "--counts", "a.csv", "--output", "out")
    assert list(tmp_path.iterdir()) == []
