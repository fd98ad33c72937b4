# Where the files go, and the packages that CPack makes of them.

if(SKBUILD)
  install(TARGETS cuda-doctor DESTINATION ${SKBUILD_SCRIPTS_DIR})
  # Copied in an editable install too, as the package finds the program from its own place.
  install(DIRECTORY packaging/python/cuda_doctor DESTINATION . PATTERN __pycache__ EXCLUDE)
  return()
endif()

set(DOCTOR_NOTICES ${PROJECT_SOURCE_DIR}/NOTICES.md CACHE FILEPATH "The notices to install")

if(WIN32)
  install(TARGETS cuda-doctor DESTINATION .)
  install(FILES README.md LICENSE ${DOCTOR_NOTICES} docs/report.schema.json DESTINATION .)
else()
  include(GNUInstallDirs)
  set(data ${CMAKE_INSTALL_DATADIR})
  install(TARGETS cuda-doctor)
  install(FILES packaging/man/cuda-doctor.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES packaging/completions/cuda-doctor.bash RENAME cuda-doctor
          DESTINATION ${data}/bash-completion/completions)
  install(FILES packaging/completions/cuda-doctor.fish
          DESTINATION ${data}/fish/vendor_completions.d)
  # Debian's zsh looks in the second, and every other in the first.
  foreach(folder site-functions vendor-completions)
    install(FILES packaging/completions/cuda-doctor.zsh RENAME _cuda-doctor
            DESTINATION ${data}/zsh/${folder})
  endforeach()
  install(FILES docs/report.schema.json DESTINATION ${data}/cuda-doctor)
  install(DIRECTORY packaging/cluster DESTINATION ${data}/cuda-doctor USE_SOURCE_PERMISSIONS)
  install(DIRECTORY packaging/github DESTINATION ${data}/cuda-doctor)
  install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE ${DOCTOR_NOTICES}
          DESTINATION ${CMAKE_INSTALL_DOCDIR})
  install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
endif()

string(TOLOWER "${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "The cuda-doctor developers")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DESCRIPTION
    "Runs ordered checks and a real kernel, names one root cause, and tries its fix.")
set(CPACK_STRIP_FILES ON)
# No driver and no toolkit: the doctor must install where they are broken.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.17)")
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
string(REPLACE x86_64 amd64 debian_cpu ${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${debian_cpu})
set(CPACK_RPM_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_LICENSE MIT)
set(CPACK_RPM_PACKAGE_AUTOREQPROV OFF)
set(CPACK_RPM_PACKAGE_REQUIRES "glibc >= 2.17")
# The rpm of the oldest systems can't read zstd.
set(CPACK_RPM_COMPRESSION_TYPE gzip)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/share/man /usr/share/man/man1
    /usr/share/bash-completion /usr/share/bash-completion/completions
    /usr/share/fish /usr/share/fish/vendor_completions.d
    /usr/share/zsh /usr/share/zsh/site-functions)
include(CPack)
