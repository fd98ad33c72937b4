# For rattler-build, from the top of the source tree.
package:
  name: cuda-doctor
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - cmake -S . -B build-conda -G Ninja ${CMAKE_ARGS} -DBUILD_TESTING=OFF
    - cmake --build build-conda --target install

requirements:
  build:
    - ${{ compiler('cxx') }}
    - cmake
    - ninja
  host:
    - bzip2
    - cli11
    - fmt
    - libarchive
    - libboost-headers
    - liblzma-devel
    - nlohmann_json
    - rapidjson
    - tomlplusplus
    - yaml
    - zlib
    - zstd
  ignore_run_exports:
    from_package:
      - fmt
      - tomlplusplus

tests:
  - script:
      - cuda-doctor list checks

about:
  summary: Tells you why CUDA does not work, and how to fix it
  license: MIT
  license_file:
    - LICENSE
    - NOTICES.md
