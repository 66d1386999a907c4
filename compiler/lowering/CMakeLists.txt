protoreach_library(
  lowering
  SOURCES context/lowering_context.cpp
          context/region_builder.cpp
          context/size_limits.cpp
          explanations/disabled_transitions.cpp
          explanations/explanation_emitter.cpp
          expressions/expression_lowering.cpp
          expressions/operators.cpp
          lowering.cpp
          metadata.cpp
          properties/checks.cpp
          properties/property_read_set.cpp
          queues/entry_format.cpp
          queues/packed_list.cpp
          queues/queue_content.cpp
          time/ticks.cpp
          time/timers.cpp
          transitions/messaging.cpp
          transitions/receptions.cpp
          transitions/services.cpp
          transitions/statements.cpp
          transitions/transition_lowering.cpp
          transitions/transitions.cpp
          values/encoding.cpp
          values/symbolic_bit_set.cpp
          values/symbolic_value.cpp
  USES protoreach_ir protoreach_typed_ast)
