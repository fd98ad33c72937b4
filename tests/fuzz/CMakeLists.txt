# One program holds every target, so that the doctor is instrumented once.
target_compile_options(doctor_settings INTERFACE -fsanitize=fuzzer-no-link)
add_executable(doctor-fuzz targets.cpp)
target_link_libraries(doctor-fuzz PRIVATE doctor_commands doctor_data ${layers} doctor_settings)
target_link_options(doctor-fuzz PRIVATE -fsanitize=fuzzer)
