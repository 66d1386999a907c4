# What a project gets that adds this one with FetchContent or add_subdirectory.
add_executable(protoreach::protoreach ALIAS protoreach)
include(functions.cmake)

if(PROTOREACH_INSTALL)
  include(install.cmake)
  include(cpack.cmake)
endif()
