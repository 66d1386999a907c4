protoreach_library(types SOURCES format.cpp type.cpp)
