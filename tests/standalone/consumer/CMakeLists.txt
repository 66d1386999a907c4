# A user's project, which gets protoreach from the git repository at URL, or else from an installation.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES NONE)

if(DEFINED URL)
  include(FetchContent)
  FetchContent_Declare(protoreach GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(protoreach)
else()
  find_package(protoreach 0.1 REQUIRED)
endif()

enable_testing()
protoreach_add_test(NAME right.verified SPEC counter.proto)
protoreach_add_test(NAME right.violated SPEC counter.proto DEFINES MOST=3 SAFE=2 EXPECT violated OPTIONS --sarif "a b.sarif")
protoreach_add_test(NAME right.skipped SPEC counter.proto DEFINES MOST=9 OPTIONS --skip invariant)
protoreach_add_test(NAME wrong.violated SPEC counter.proto DEFINES MOST=9)
protoreach_add_test(NAME wrong.error SPEC counter.proto DEFINES ABSENT=1 EXPECT violated)
