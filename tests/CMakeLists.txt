doctor_headers(DOCTEST doctest/doctest.h doctest-dev)

# A stand-in for a library, in fakes/<folder> of the build tree.
function(doctor_fake target folder name source)
  add_library(${target} SHARED fakes/${source})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/fakes/${folder})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder}
                                             RUNTIME_OUTPUT_DIRECTORY ${folder})
  if(WIN32)
    set_target_properties(${target} PROPERTIES PREFIX "" WINDOWS_EXPORT_ALL_SYMBOLS ON)
    target_link_libraries(${target} PRIVATE doctor_settings)
  else()
    set_target_properties(${target} PROPERTIES SOVERSION 1 VERSION 580.65.06)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion)
  endif()
  set_property(GLOBAL APPEND PROPERTY doctor_fakes ${target})
endfunction()

# These mirror checks/ and src/, and start no program but the doctor.
set(pure_groups checks scenarios engine formats knowledge logs util)

if(WIN32)
  doctor_fake(fake_driver driver nvcuda driver.cpp)
  doctor_fake(fake_nvml driver nvml nvml.cpp)
  doctor_fake(fake_boost boost boost_python312-vc143-mt-x64-1_84 windows/boost_python.cpp)
  doctor_fake(fake_module module _driver windows/python_module.cpp)
  target_link_libraries(fake_module PRIVATE fake_driver fake_boost)
  add_executable(fake_tool fakes/windows/tool.cpp)
  target_link_libraries(fake_tool PRIVATE doctor_foundation doctor_os doctor_settings)
  target_link_options(fake_tool PRIVATE $<$<BOOL:${MINGW}>:-municode -s>)
  set_property(GLOBAL APPEND PROPERTY doctor_fakes fake_tool)

  doctor_objects(doctor_tests_pure ${pure_groups})
  doctor_objects(doctor_tests_live support windows)
  set(groups ${pure_groups} windows)
else()
  doctor_fake(fake_driver driver cuda driver.cpp)
  doctor_fake(fake_nvml driver nvidia-ml nvml.cpp)
  doctor_fake(fake_stub stubs cuda stub.cpp)
  doctor_fake(fake_runtime runtime fake_cudart runtime.cpp)
  target_link_libraries(fake_runtime PRIVATE ${CMAKE_DL_LIBS})

  doctor_objects(doctor_tests_pure ${pure_groups} project)
  doctor_objects(doctor_tests_live support cli lab)
  set(groups ${pure_groups} project)
  file(GLOB live_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/*_test.cpp lab/*_test.cpp)

  doctor_objects(doctor_manual ${PROJECT_SOURCE_DIR}/tools)
  add_executable(write-manual)
  target_link_libraries(write-manual PRIVATE doctor_manual doctor_commands ${layers} doctor_settings)
  add_test(NAME manual COMMAND write-manual --check ${PROJECT_SOURCE_DIR})
endif()

set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
                            "DOCTOR_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";DOCTOR_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
foreach(target doctor_tests_pure doctor_tests_live)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Tests wait on other programs; optimising them would only lengthen the build.
  target_compile_options(${target} PRIVATE $<IF:$<CXX_COMPILER_ID:MSVC>,/Od,-O0>)
  # doctest includes <ciso646> there, which libstdc++ 15 warns of.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-cpp>)
endforeach()

get_property(fakes GLOBAL PROPERTY doctor_fakes)
add_executable(doctor-tests)
target_link_libraries(doctor-tests PRIVATE doctor_tests_pure doctor_tests_live ${layers} doctor_settings)
add_dependencies(doctor-tests cuda-doctor ${fakes})

foreach(group ${groups})
  add_test(NAME ${group} COMMAND doctor-tests --source-file=*/tests/${group}/*)
  set_tests_properties(${group} PROPERTIES TIMEOUT 600)
endforeach()
foreach(file ${live_tests})
  string(REGEX REPLACE "(.*)/(.*)_test.cpp" "\\1.\\2" name ${file})
  add_test(NAME ${name} COMMAND doctor-tests --source-file=*/tests/${file})
  # The slowest start first.
  string(COMPARE EQUAL ${name} lab.toolkit slowest)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 COST ${slowest})
endforeach()
