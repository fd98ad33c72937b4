cmake_minimum_required(VERSION 3.20)
project(cuda-doctor VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Tells you why CUDA does not work, and how to fix it")

option(BUILD_TESTING "Build the tests" ON)
option(DOCTOR_WERROR "Make warnings errors" OFF)
option(DOCTOR_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(DOCTOR_FUZZ "Build the libFuzzer program; needs clang and DOCTOR_SANITIZE" OFF)
option(DOCTOR_PORTABLE "Remove the RPATH that conda's compilers add" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

doctor_layer(foundation src/util src/model src/formats)
doctor_layer(knowledge src/knowledge)
doctor_layer(os src/os)
doctor_layer(gpu src/gpu)
doctor_layer(probes src/probes)
doctor_layer(checks checks)
doctor_layer(engine src/engine)
doctor_layer(logs src/logs)
doctor_layer(fleet src/fleet)
doctor_layer(output src/output)
doctor_objects(doctor_commands src/commands)

# These walk large symbol tables, every byte of a log or a data file, and thousands of reports.
doctor_optimise_for_speed(foundation
  src/util/encoding src/util/text src/util/toml src/util/unicode
  src/formats/elf src/formats/fatbin src/formats/notebook src/formats/pe
  src/formats/python_metadata)
doctor_optimise_for_speed(logs
  src/logs/cleaner src/logs/echoed_source src/logs/facts/package_paths src/logs/groups
  src/logs/lines src/logs/match src/logs/passage_reader src/logs/phrase_set src/logs/repeats
  src/logs/scanner)
doctor_optimise_for_speed(fleet src/fleet/digest src/fleet/gpu_readings)

if(DOCTOR_SANITIZE)
  # Each start of explain spends its time in these. To optimise the rest would triple the build.
  set_source_files_properties(src/util/toml.cpp src/logs/phrase_set.cpp src/logs/repeats.cpp
    PROPERTIES COMPILE_OPTIONS -O1)
endif()

# g++ 14 sees an overflow that can't happen in {fmt}'s own code.
set_source_files_properties(src/util/format.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-Wno-stringop-overflow>")

doctor_embed_data(doctor_data WITHOUT_EXAMPLES)
doctor_list_causes(${PROJECT_SOURCE_DIR}/checks/data/causes)
doctor_embed(src/probes/python/describe_interpreter.py src/probes/python/import_package.py)

# Each of these holds one large library, and is better compiled alone.
set_source_files_properties(
  src/os/posix/spawn.cpp src/commands/options.cpp src/util/toml.cpp
  src/knowledge/causes/regex.cpp src/util/format.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

get_property(layers GLOBAL PROPERTY doctor_layers)
add_executable(cuda-doctor src/main.cpp)
target_link_libraries(cuda-doctor PRIVATE doctor_commands doctor_data ${layers} doctor_settings)
target_link_options(cuda-doctor PRIVATE $<$<BOOL:${MINGW}>:-municode>)
if(DOCTOR_PORTABLE)
  add_custom_command(TARGET cuda-doctor POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DFILE=$<TARGET_FILE:cuda-doctor>
            -P ${PROJECT_SOURCE_DIR}/cmake/RemoveRpath.cmake)
endif()

include(cmake/Install.cmake)

if(DOCTOR_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(BUILD_TESTING)
  enable_testing()
  doctor_embed_data(doctor_data_with_examples)
  add_subdirectory(tests)
endif()
