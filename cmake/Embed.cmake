# Compiles text files into the program.
target_include_directories(doctor_settings INTERFACE ${PROJECT_BINARY_DIR}/embedded)

function(doctor_string_literal result source)
  file(READ ${source} text)
  # MSVC takes at most 16 kB in one literal, so each line gets its own.
  string(REPLACE "\n" "\n)embedded\" R\"embedded(" text "${text}")
  set(${result} "R\"embedded(${text})embedded\"" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
endfunction()

# Makes each file NAME.EXT a string NAME_EXT, in a header NAME_EXT.hpp.
function(doctor_embed)
  foreach(source ${ARGN})
    get_filename_component(name ${source} NAME)
    string(MAKE_C_IDENTIFIER ${name} name)
    doctor_string_literal(literal ${source})
    file(CONFIGURE OUTPUT embedded/${name}.hpp @ONLY CONTENT
         "#pragma once\n#include <string_view>\ninline constexpr std::string_view @name@ = @literal@;\n")
  endforeach()
endfunction()

# Lists each FOLDER/NAME.toml, with its text, for src/knowledge/data_files.cpp.
function(doctor_embed_data root)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*/*.toml)
  set(rows "")
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(name ${source} NAME_WLE)
    doctor_string_literal(literal ${root}/${source})
    string(APPEND rows "{\"${folder}\", \"${name}\", ${literal}},\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded/data_files.inc @ONLY CONTENT "@rows@")
endfunction()
