# Everything that builds, runs, tests and lints Stillwatch. `make build` installs it into .conda/.
# Each is the newest release that solves with the rest. Where a newer one exists, the comment says what holds it back.
channels: [conda-forge]
dependencies:
  # Build
  - gxx >=16.2,<17  # by name, since cxx-compiler pins GCC 15
  - cmake >=4.4
  - ninja
  - pkg-config
  - ccache
  # Libraries
  - ffmpeg >=8.1,<9  # OpenCV holds back 9
  - libopencv >=5.0,<6  # only built with Qt, which the modules that are used do not link
  - libopenblas * openmp*  # OpenCV links it, and its other build spins a thread on every core at start-up
  - onnxruntime-cpp >=1.24,<1.25 *cpu  # later ones are built only for CUDA
  - libhwy >=1.4,<2
  - eigen >=5,<6
  - cli11 >=2.7,<3
  - indicators >=2.3,<3
  - spdlog >=1.17,<2  # it brings fmt 12.1, and holds back 12.2
  - nlohmann_json >=3.12,<4
  - tomlplusplus >=3.3,<4
  - libcurl >=8.23,<9
  - cpp-httplib >=0.43
  - sqlitecpp >=3.3,<4
  - mosquitto >=2,<3
  - prometheus-cpp >=1.3,<2
  - openssl >=3.6,<4  # FFmpeg holds back 4
  # Tests and checks
  - gtest >=1.17,<2  # SQLiteCpp holds back 1.18
  - mediamtx
  - clang-tools >=22,<23
  - clang-22  # its built-in headers, for clang-tidy
  - python >=3.14  # mypy holds back 3.15
  - pytest
  - numpy
  - scipy
  - ruff
  - mypy
  - selenium >=4.20,<5
  - biome >=2.4,<2.5
  - typescript >=5.9,<6
