# Every target sets up what it needs. Variables:
#   VIDEO=FILE   what `make demo` runs on
#   DATA=DIR     labelled footage for the tests; without it those tests skip
#   CUDA=1       build against the CUDA package of ONNX Runtime
#   ENV_DIR=DIR  where the dependencies go
ENV_DIR ?= $(CURDIR)/.conda$(if $(CUDA),-cuda)
DATA ?= $(STILLWATCH_DATA)

export PATH := $(ENV_DIR)/bin:$(PATH)
export STILLWATCH_DATA := $(abspath $(DATA))
export CCACHE_BASEDIR := $(CURDIR)
export VIDEO

BIN := $(ENV_DIR)/bin
CONFIGURE = $(BIN)/cmake --log-level=WARNING -DCMAKE_PREFIX_PATH=$(ENV_DIR) -DCMAKE_CXX_COMPILER=$(BIN)/c++ \
	-DCMAKE_CXX_COMPILER_LAUNCHER=$(BIN)/ccache -DCMAKE_MAKE_PROGRAM=$(BIN)/ninja --preset
CXX_FILES = $(shell find src tests -name '*.cpp' -o -name '*.h')

.PHONY: build env demo test test-full sanitize lint format clean

build: env
	@$(CONFIGURE) release >/dev/null
	$(BIN)/cmake --build build --target $(or $(TARGET),stillwatch)

env:
	@scripts/install-dependencies.sh $(ENV_DIR) $(if $(CUDA),cuda)

demo: build
	build/bin/stillwatch demo --output build/demo $${VIDEO:+"$$VIDEO"}

test: MARKERS = not slow
test test-full: build
	$(BIN)/cmake --build build
	build/bin/stillwatch models fetch
	$(BIN)/ctest --test-dir build --output-on-failure --parallel 2
	$(BIN)/python -m pytest -m "$(MARKERS)"

sanitize: env
	@$(CONFIGURE) asan >/dev/null
	$(BIN)/cmake --build build/asan
	$(BIN)/ctest --test-dir build/asan --output-on-failure --parallel 2

lint: env
	@$(CONFIGURE) release >/dev/null
	@$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(wildcard scripts/*.py bench/*.py)
	@scripts/clang-tidy.sh $(ENV_DIR) $(or $(FILES),$(filter %.cpp,$(CXX_FILES)))

format: env
	@$(BIN)/clang-format -i $(CXX_FILES)
	$(BIN)/ruff format .

clean:
	rm -rf build
