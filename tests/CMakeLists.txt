doctor_headers(DOCTEST doctest/doctest.h doctest-dev)
add_subdirectory(fakes)

# Every folder here holds test cases, but for these.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders fakes fuzz runner)
if(WIN32)
  list(REMOVE_ITEM folders cli lab project)
  set(live_folders support windows)
else()
  list(REMOVE_ITEM folders windows)
  set(live_folders support cli lab)
endif()
# The rest mirror checks/ and src/, and start no program but the doctor.
list(REMOVE_ITEM folders ${live_folders})

add_library(doctor_test_settings INTERFACE)
target_link_libraries(doctor_test_settings INTERFACE doctor_settings)
target_include_directories(doctor_test_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
# Else CHECK would catch a skip in its own expression, and fail the case.
target_compile_definitions(doctor_test_settings INTERFACE DOCTEST_CONFIG_NO_TRY_CATCH_IN_ASSERTS)
target_compile_options(doctor_test_settings INTERFACE
  # Tests wait on other programs; optimising them would only lengthen the build.
  $<IF:$<CXX_COMPILER_ID:MSVC>,/Od,-O0>
  # But MinGW's linker takes a minute over the sections of so many small functions.
  $<$<BOOL:${MINGW}>:-Og>
  # doctest includes <ciso646> there, which libstdc++ 15 warns of.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-cpp>)

doctor_objects(doctor_tests_pure ${folders})
doctor_objects(doctor_tests_live ${live_folders})
add_library(doctor_tests_runner OBJECT runner/main.cpp)
foreach(part pure live runner)
  target_link_libraries(doctor_tests_${part} PRIVATE doctor_test_settings)
endforeach()
target_compile_definitions(doctor_tests_live PRIVATE
  DOCTOR_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DOCTOR_BUILD_DIR="${PROJECT_BINARY_DIR}")

add_executable(doctor-tests)
target_link_libraries(doctor-tests PRIVATE
  doctor_tests_pure doctor_tests_live doctor_tests_runner doctor_data_with_examples ${layers}
  doctor_settings)
get_property(fakes GLOBAL PROPERTY doctor_fakes)
add_dependencies(doctor-tests cuda-doctor ${fakes})

set(list_of_tests ${CMAKE_CURRENT_BINARY_DIR}/list-tests.cmake)
file(GENERATE OUTPUT ${list_of_tests} CONTENT "
set(program \"$<TARGET_FILE:doctor-tests>\")
set(emulator \"${CMAKE_CROSSCOMPILING_EMULATOR}\")
include(\"${PROJECT_SOURCE_DIR}/cmake/ListTests.cmake\")
")
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${list_of_tests})

if(NOT WIN32)
  add_executable(sample-tests runner/samples.cpp)
  target_link_libraries(sample-tests PRIVATE doctor_tests_runner doctor_test_settings)
  add_dependencies(doctor-tests sample-tests)

  doctor_objects(doctor_manual ${PROJECT_SOURCE_DIR}/tools)
  add_executable(write-manual)
  target_link_libraries(write-manual PRIVATE
    doctor_manual doctor_commands doctor_data ${layers} doctor_settings)
  add_test(NAME manual COMMAND write-manual --check ${PROJECT_SOURCE_DIR})
endif()
