# `make package` fills in the libraries and runs this. It packages the program that `make build` made and `make test`
# tested, so nothing is compiled twice.
package:
  name: stillwatch
  version: ${{ env.get("STILLWATCH_VERSION") }}

build:
  script:
    env:
      CMAKE: ${{ env.get("STILLWATCH_CMAKE") }}
      BUILT: ${{ env.get("STILLWATCH_BUILD") }}
    content: '"$CMAKE" --install "$BUILT" --prefix "$PREFIX"'

requirements:
  host:
    # The builds of environment.yml's libraries that it was linked with. They say which others it can run with.
  run:
    - __glibc >=${{ env.get("STILLWATCH_GLIBC") }}
    - pkg-config
    # The ranges of environment.yml's libraries.

tests:
  - script: stillwatch --version

about:
  summary: Objects and scene states from fixed cameras
  license: Apache-2.0
  license_file: LICENSE
