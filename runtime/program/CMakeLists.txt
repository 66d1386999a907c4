protoreach_library(
  program
  SOURCES batch.cpp
          guard_circuit.cpp
          state_inspector.cpp
          ticks.cpp
  USES protoreach_source protoreach_support protoreach_types)
