"""Tab completion, in real shells."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

# What is typed before Tab, and the line that it becomes.
CASES = {
    "stillwatch clas": "stillwatch classify",
    "stillwatch eval b": "stillwatch eval boxes",
    "stillwatch eval boxes --prec": "stillwatch eval boxes --precision",
    "stillwatch locate a.mp4 --precision i": "stillwatch locate a.mp4 --precision int8",
    "stillwatch locate --method=p": "stillwatch locate --method=paper",
    "stillwatch locate --json ya": "stillwatch locate --json yard.mp4",
    "stillwatch classify --model ya": "stillwatch classify --model yard.mp4",
    "stillwatch classify --model=ya": "stillwatch classify --model=yard.mp4",
    "stillwatch completion z": "stillwatch completion zsh",
}
INTERACTIVE = {
    "bash": (["--norc"], "source <(stillwatch completion bash)"),
    "zsh": (["-f"], "bindkey -e; autoload compinit; compinit -Du; source <(stillwatch completion zsh)"),
}


@pytest.fixture
def shell(request, stillwatch, tmp_path):
    """The shell's name, and how to start it in a folder with one video."""
    if not shutil.which(request.param) and not os.environ.get("CI"):
        pytest.skip(f"needs {request.param}")
    (tmp_path / "yard.mp4").touch()
    env = {"PATH": f"{stillwatch.path.parent}:{os.environ['PATH']}", "HOME": str(tmp_path), "TERM": "dumb"}
    return request.param, {"cwd": tmp_path, "env": env}


@pytest.mark.parametrize("shell", INTERACTIVE, indirect=True)
def test_tab_completes_commands_options_choices_and_files(shell):
    name, place = shell
    options, set_up = INTERACTIVE[name]
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)

    def answer_to(keys):
        os.write(keyboard, keys.encode())
        shown = b""
        while not (answer := re.search(rb"\[\[(.*)\]\]", shown)):
            assert select.select([keyboard], [], [], 30)[0], shown
            shown += os.read(keyboard, 4096)
        return answer[1].decode()

    with subprocess.Popen([name, *options, "-i"], start_new_session=True, **streams, **place) as process:
        try:
            answer_to(set_up + "; show() { printf '[%s]\\n' \"[$*]\"; }; show\n")
            assert {typed: answer_to(f"{typed}\t\x01show \n") for typed in CASES} == CASES
        finally:
            process.kill()


@pytest.mark.parametrize("shell", ["fish"], indirect=True)
def test_fish_offers_the_same(shell):
    script = "stillwatch completion fish | source; for typed in $argv; complete -C $typed; end"
    offers = subprocess.check_output(["fish", "--no-config", "-c", script, *CASES], text=True, **shell[1])
    assert [offer.split("\t")[0] for offer in offers.splitlines()] == [line.split()[-1] for line in CASES.values()]
