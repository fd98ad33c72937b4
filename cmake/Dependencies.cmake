set(DOCTOR_HEADERS "" CACHE PATH
    "A folder that holds only the header libraries, for a compiler with its own C library")
set(DOCTOR_DECODER_SOURCES "" CACHE PATH
    "A folder with the sources that cmake/Decoders.cmake compiles, for a system that lacks them")

# Finds a library's headers, or says which package has them.
function(doctor_headers name header debian_package)
  find_path(${name}_INCLUDE_DIR ${header} HINTS ${DOCTOR_HEADERS})
  if(NOT ${name}_INCLUDE_DIR)
    message(FATAL_ERROR "${header} was not found. "
                        "On Debian and Ubuntu it is in ${debian_package}; ./dev build installs it.")
  endif()
  target_include_directories(doctor_settings SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

doctor_headers(BOOST boost/describe.hpp libboost-dev)
doctor_headers(CLI11 CLI/CLI.hpp libcli11-dev)
doctor_headers(JSON nlohmann/json.hpp nlohmann-json3-dev)
doctor_headers(FMT fmt/format.h libfmt-dev)
doctor_headers(RAPIDJSON rapidjson/reader.h rapidjson-dev)
doctor_headers(TOML toml++/toml.h libtomlplusplus-dev)
target_compile_definitions(doctor_settings INTERFACE TOML_HEADER_ONLY=0 TOML_ENABLE_FORMATTERS=0
                           BOOST_PROCESS_USE_STD_FS BOOST_REGEX_STANDALONE)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
target_link_libraries(doctor_settings INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# Static where the system has it, so that the doctor needs no shared library but libc.
function(doctor_library name)
  find_library(${name}_LIBRARY NAMES ${ARGN} REQUIRED)
  target_link_libraries(doctor_settings INTERFACE ${${name}_LIBRARY})
endfunction()

if(DOCTOR_DECODER_SOURCES)
  include(${CMAKE_CURRENT_LIST_DIR}/Decoders.cmake)
else()
  doctor_headers(ARCHIVE archive.h libarchive-dev)
  doctor_library(ARCHIVE libarchive.a archive)
  if(ARCHIVE_LIBRARY MATCHES "/libarchive\\.a$")
    # Its zip reader can decrypt: with Nettle on Debian and Ubuntu, and elsewhere with OpenSSL.
    doctor_library(CRYPTO libnettle.a nettle libcrypto.a crypto)
  endif()
  doctor_headers(LZMA lzma.h liblzma-dev)
  doctor_headers(BZIP2 bzlib.h libbz2-dev)
  doctor_headers(ZLIB zlib.h zlib1g-dev)
  doctor_headers(ZSTD zstd.h libzstd-dev)
  doctor_headers(YAML yaml.h libyaml-dev)
  doctor_library(LZMA liblzma.a lzma)
  doctor_library(BZIP2 libbz2.a bz2)
  doctor_library(ZSTD libzstd.a zstd)
  doctor_library(YAML libyaml.a yaml)
  doctor_library(ZLIB libz.a z zlib)
endif()
