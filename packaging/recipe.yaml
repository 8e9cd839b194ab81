# `make package` fills in the libraries and runs this. It packages the program that `make build` made and `make test`
# tested, so nothing is compiled twice.
package:
  name: stillwatch
  version: ${{ env.get("STILLWATCH_VERSION") }}

build:
  script:
    env:
      BUILT: ${{ env.get("STILLWATCH_BUILD") }}
    content: cmake --install "$BUILT" --prefix "$PREFIX"

requirements:
  build:
    - cmake >=4.4
  host:
    # The builds of environment.yml's libraries that it was linked with. They say which others it can run with.
  run:
    - __glibc >=${{ env.get("STILLWATCH_GLIBC") }}
    - pkg-config
    - libstdcxx >=16  # It is built with GCC 16, as programs that link it must be.
    # The ranges of environment.yml's libraries.

tests:
  - script: stillwatch --version

about:
  summary: Objects and scene states from fixed cameras
  license: Apache-2.0
  license_file: LICENSE
