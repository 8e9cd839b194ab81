"""Each C++ example in the manual, as it stands there, built against the installed package and run."""

import json
import re

import pytest
from building import ROOT, run, with_package
from rig import render

PICTURES = """
#include <opencv2/imgproc.hpp>
#include <stillwatch/image/picture.h>
cv::Mat texture(int seed) {
  cv::Mat small(24, 32, CV_8UC3), large;
  cv::RNG(seed).fill(small, cv::RNG::UNIFORM, 0, 256);
  cv::resize(small, large, {256, 192}, 0, 0, cv::INTER_CUBIC);
  return large;
}
"""

# For each page: the target that it says to link, what its example takes as given, and what fills or follows it.
CONTEXTS = {
    "flow": {
        "links": "stillwatch::flow opencv_imgproc",
        "before": """
            cv::Mat grey;
            cv::cvtColor(texture(1), grey, cv::COLOR_RGB2GRAY);
            const cv::Mat previous = grey.colRange(3, 203), current = grey.colRange(0, 200);
            const int x = 100, y = 96;""",
        "after": 'std::print("{}", right);',
    },
    "reference": {
        "links": "stillwatch::pipeline",
        "fill": {"/* frame.objects */": 'std::println("[{},{}]", frame.time, frame.objects.size());'},
    },
    "scene-states": {
        "links": "stillwatch::scene",
        "before": """
            const auto shot = [](int seed, bool open) {
              cv::Mat rgb = texture(seed) * 0.3;
              cv::add(rgb, open ? cv::Scalar(0, 150, 0) : cv::Scalar(150, 0, 0), rgb);
              return stillwatch::image::Frame{.picture = stillwatch::image::picture_of(rgb)};
            };
            const auto lesson = [&](int seed, bool open) {
              return stillwatch::scene::Lesson::of(std::to_string(seed), open ? "open" : "shut", {shot(seed, open)});
            };
            const auto show = [](const std::string& state, float) { std::print("{}", state); };
            const auto frame = shot(1, true), next_frame = shot(2, false);
            const stillwatch::Region region;
            const std::vector corrections = {lesson(20, true), lesson(21, false)};""",
        "fill": {"/* ... */": "".join(f", lesson({seed}, {seed % 2})" for seed in range(2, 12))},
    },
}


def examples():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        for code in re.findall(r"```(?:cpp|c\+\+)\n(.*?)```", page.read_text(), re.DOTALL):
            yield page.stem, code


def program_of(code, before="", after="", fill=None, links=None):
    for gap, filling in (fill or {}).items():
        assert gap in code
        code = code.replace(gap, filling)
    includes = "".join(re.findall(r"#include .*\n", code))
    body = re.sub(r"#include .*\n", "", code)
    helpers = PICTURES if before else ""
    return f"{includes}#include <print>\n{helpers}\nint main() {{\n{before}\n{body}\n{after}\n}}\n"


@pytest.fixture(scope="module")
def built(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    assert [page for page, _ in examples()] == list(CONTEXTS)
    project = "cmake_minimum_required(VERSION 4.4)\nproject(manual CXX)\nfind_package(stillwatch 0.1 REQUIRED)\n"
    for page, code in examples():
        (folder / f"{page}.cpp").write_text(program_of(code, **CONTEXTS[page]))
        project += f"add_executable({page} {page}.cpp)\ntarget_link_libraries({page} {CONTEXTS[page]['links']})\n"
    (folder / "CMakeLists.txt").write_text(project)
    run("cmake", "-G", "Ninja", "-S", folder, "-B", folder, *with_package(installed))
    run("cmake", "--build", folder)
    return folder


def test_flow(built):
    assert float(run(built / "flow")) == pytest.approx(3, abs=0.1)


def test_locate(built):
    render(built / "yard.mp4", 3, mover="x=t*80-40:y=80")
    frames = [json.loads(line) for line in run(built / "reference", cwd=built).splitlines()]
    assert [time for time, _ in frames] == pytest.approx([i / 5 for i in range(15)])
    assert frames[-1][1] >= 1


def test_scene_states(built):
    assert run(built / "scene-states", cwd=built) == "shut"
