# Everything that builds, runs, tests and lints Stillwatch. `make build` installs it into .conda/.
channels: [conda-forge]
dependencies:
  # Build
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - ccache
  # Libraries
  - ffmpeg >=8,<9
  - libopencv >=4.13,<5 headless*
  - libopenblas * openmp*  # OpenCV links it, and its other build spins a thread on every core at start-up
  - onnxruntime-cpp >=1.24,<1.25 *cpu
  - libhwy >=1.2,<2
  - eigen >=3.4,<6
  - cli11 >=2.7,<3
  - indicators >=2.3,<3
  - spdlog >=1.14,<2
  - fmt >=9
  - nlohmann_json >=3.11,<4
  - tomlplusplus >=3.3,<4
  - libcurl >=8,<9
  - cpp-httplib
  - sqlitecpp >=3.3,<4
  - mosquitto >=2,<3
  - prometheus-cpp >=1.2,<2
  - openssl >=3,<4
  # Tests and checks
  - gtest >=1.14,<2
  - benchmark >=1.8,<2
  - mediamtx
  - clang-tools >=22,<23
  - clang-22  # its built-in headers, for clang-tidy
  - python >=3.11
  - pytest
  - numpy
  - scipy
  - ruff
  - mypy
  - selenium >=4.20,<5
  - biome >=2.4,<2.5
  - typescript >=5.9,<6
