protoreach_library(test_support SOURCES process.cpp)
