protoreach_library(
  analysis
  SOURCES channel_properties.cpp
          independence.cpp
          live_variables/abstract_evaluator.cpp
          live_variables/dead_senders.cpp
          live_variables/dependence_graph.cpp
          live_variables/live_variables.cpp
          monotonicity.cpp
          ranking_function.cpp
          reduction_support.cpp
          state_layout.cpp
          stubborn_sets/conflicts.cpp
          stubborn_sets/future_sends.cpp
          stubborn_sets/partial_order.cpp
          stubborn_sets/pinned_predicates.cpp
          stubborn_sets/visibility.cpp
          symmetry/canonicalization_plan.cpp
          symmetry/clearing_plan.cpp
          symmetry/queue_fields.cpp
          symmetry/slot_builder.cpp
          time_analysis.cpp
  USES protoreach_ir protoreach_lowering)
