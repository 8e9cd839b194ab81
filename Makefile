# Every target sets up what it needs. Variables:
#   VIDEO=FILE   what `make demo` runs on
#   DATA=DIR     labelled footage for the tests; without it those tests skip
#   PREFIX=DIR   where `make install` puts Stillwatch
#   CUDA=1       build against the CUDA package of ONNX Runtime
#   TOOLS=no     leave out the packages that only tests and checks need
#   ENV_DIR=DIR  where the dependencies go
#   TARGET=NAME  what `make build` builds, in place of the program
#   FILES=...    what `make lint` runs clang-tidy on, in place of everything
#   READERS=...  what `make fuzz` tries, in place of every reader, for FUZZ_SECONDS=60 each
ENV_DIR ?= $(CURDIR)/.conda$(if $(CUDA),-cuda)
DATA ?= $(STILLWATCH_DATA)
PREFIX ?= /usr/local

export PATH := $(ENV_DIR)/bin:$(PATH)
export STILLWATCH_DATA := $(abspath $(DATA))
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_SLOPPINESS := pch_defines,time_macros
export VIDEO

BIN := $(ENV_DIR)/bin
# CMake remembers where it found each library, so a build folder that has seen other dependencies starts afresh.
FRESH = $$(grep -qsF '=$(ENV_DIR)/' $(1)/CMakeCache.txt || echo --fresh)
# The whole tree is kept free of warnings on x86-64. Elsewhere, one must not stop a user's build.
LENIENT := $(if $(filter x86_64,$(shell uname -m)),,--compile-no-warning-as-error)
CONFIGURE = $(BIN)/cmake --preset $(1) $(call FRESH,$(2)) $(LENIENT) -DCMAKE_PREFIX_PATH=$(ENV_DIR) \
	-DCMAKE_CXX_COMPILER=$(BIN)/c++ -DCMAKE_CXX_COMPILER_LAUNCHER=$(BIN)/ccache -DCMAKE_MAKE_PROGRAM=$(BIN)/ninja >/dev/null
CXX_FILES = $(shell find cmake src tests bench examples -name '*.cpp' -o -name '*.h')

.PHONY: build env configure demo install package test test-full test-fleet test-arm sanitize sanitize-threads fuzz lint format clean

build: configure
	$(BIN)/cmake --build build --target $(or $(TARGET),stillwatch)

env:
	@scripts/install-dependencies.sh $(ENV_DIR) $(if $(CUDA),cuda)

configure: env
	@$(call CONFIGURE,release,build) -DSTILLWATCH_TESTS=$(if $(filter no,$(TOOLS)),OFF,ON)

demo: build
	build/bin/stillwatch demo --output build/demo $${VIDEO:+"$$VIDEO"}

install: build
	scripts/install.sh $(ENV_DIR) "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package: build
	@scripts/environment.sh $(ENV_DIR)-package 'rattler-build >=0.40'
	scripts/package.sh $(ENV_DIR) $(ENV_DIR)-package/bin/rattler-build

test: MARKERS = not slow
test-full: MODELS = --all
test-full: sanitize-threads
test test-full: build
	$(BIN)/cmake --build build
	build/bin/stillwatch models fetch $(MODELS)
	$(BIN)/ctest --test-dir build --output-on-failure --parallel 2
	$(BIN)/python -m pytest -m "$(MARKERS)"

test-fleet: build
	@scripts/environment.sh $(ENV_DIR)-kubernetes 'kubernetes-server >=1.30' 'kubernetes-client >=1.30' etcd
	STILLWATCH_KUBERNETES=$(ENV_DIR)-kubernetes/bin $(BIN)/python -m pytest tests/cli/serve/test_fleet.py

test-arm: env
	tests/arm/install-libraries.sh $(ENV_DIR)-arm
	@$(BIN)/cmake -S tests/arm -B build/arm -G Ninja --toolchain $(CURDIR)/tests/arm/toolchain.cmake \
		-DARM_ROOT=$(ENV_DIR)-arm -DCMAKE_CXX_COMPILER_LAUNCHER=$(BIN)/ccache >/dev/null
	$(BIN)/cmake --build build/arm
	$(BIN)/ctest --test-dir build/arm --output-on-failure --parallel 2

sanitize: env
	@$(call CONFIGURE,asan,build/asan)
	$(BIN)/cmake --build build/asan
	$(BIN)/ctest --test-dir build/asan --output-on-failure --parallel 2

# ThreadSanitizer cannot see the atomics inside FFmpeg and OpenCV, and would take their reference counts for races.
sanitize-threads: export TSAN_OPTIONS := ignore_noninstrumented_modules=1
sanitize-threads: env
	@$(call CONFIGURE,tsan,build/tsan)
	$(BIN)/cmake --build build/tsan
	STILLWATCH_PROGRAM=build/tsan/bin/stillwatch $(BIN)/python -m pytest -m "not slow" tests/cli/serve tests/cli/test_folders.py

fuzz: configure
	$(BIN)/cmake --build build --target fuzzer
	scripts/fuzz.sh $(or $(FUZZ_SECONDS),60) $(READERS)

lint: env
	@$(call CONFIGURE,lint,build/lint)
	@$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(wildcard scripts/*.py bench/*.py)
	cd web && $(BIN)/biome ci --error-on-warnings .
	CONDA_PREFIX=$(ENV_DIR) $(BIN)/tsc -p web
	@scripts/clang-tidy.sh $(ENV_DIR) $(or $(FILES),$(filter-out examples/% tests/arm/%,$(filter %.cpp,$(CXX_FILES))))

format: env
	@$(BIN)/clang-format -i $(CXX_FILES)
	$(BIN)/ruff format .
	cd web && $(BIN)/biome check --write .

clean:
	rm -rf build
