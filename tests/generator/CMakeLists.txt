protoreach_library(generator
  SOURCES derived_forms.cpp expressions.cpp generator.cpp loosely_coupled.cpp machines.cpp scope.cpp statements.cpp
          temporal.cpp types.cpp
  USES protoreach_types)
