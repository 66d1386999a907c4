#include "runtime/bfs/checkpoint/serialization.h"

#include "runtime/bfs/checkpoint/byte_archive.h"
#include "runtime/bfs/checkpoint/saved_progress.h"
#include "runtime/engine/engine.h"

namespace protoreach {

// These types are read from checkpoints of any compiler. A change needs a new version in `CheckpointHeader`.
PROTOREACH_SAVED(BitField, it.word, it.shift, it.width)
PROTOREACH_SAVED(StateVariable, it.name, it.maximum, it.field)
PROTOREACH_SAVED(Reductions, it.partialOrder, it.symmetry, it.deadData)
PROTOREACH_SAVED(StateSchema, it.languageRevision, it.reductions, it.bound, it.wordCount, it.variables)
PROTOREACH_SAVED(BfsProgress, it.stateCount, it.levelOffsets, it.frontier, it.isLevelBegun, it.receiveBuffer)
PROTOREACH_SAVED(ProgressRecord, it.schema, it.bfs, it.transitionCount, it.statistics)

// These types are read only if the search id matches. A change after a release needs a new `searchIdRevision`.
PROTOREACH_SAVED(ViolatingState, it.depth, it.state, it.label)
PROTOREACH_SAVED(SccCandidate, it.orderKey.weight, it.orderKey.hash, it.state)
PROTOREACH_SAVED(SearchStatistics, it.transitionCount, it.violatingStateCounts, it.findingHit, it.violatingStates,
                 it.labelHit, it.flags, it.hasViolation, it.hasExceededCapacity, it.isTruncated, it.hasFailedStep)
PROTOREACH_SAVED(SavedStatistics, it.sccCandidates, it.search)
PROTOREACH_SAVED(Trace, it.states, it.labels)
PROTOREACH_SAVED(SccViolation, it.conditions, it.livenessResult, it.cycle)
PROTOREACH_SAVED(TemporalViolation, it.caseIndex, it.livenessResult, it.cycle)
PROTOREACH_SAVED(Violation, it.check, it.span, it.message, it.cause, it.trace)
PROTOREACH_SAVED(Coverage, it.maxQueueLengths, it.enteredStates, it.takenTransitions)
PROTOREACH_SAVED(SearchResult, it.terminationReason, it.isComplete, it.stateCount, it.transitionCount, it.depth,
                 it.violationCounts, it.violations, it.undecided, it.brokenConditions, it.hasUnconfirmedScc,
                 it.findingHit, it.reachedGoals, it.coverage)

template <class Value>
std::string encodeValue(const Value& value, const SourceTokens* tokens) {
  ByteWriter writer(tokens);
  writer(value);
  return std::move(writer.bytes);
}

template <class Value>
Value decodeValue(std::string_view bytes, const SourceTokens* tokens) {
  return readArchive<Value>(bytes, tokens);
}

#define PROTOREACH_ENCODED(...)                                              \
  template std::string encodeValue(const __VA_ARGS__&, const SourceTokens*); \
  template __VA_ARGS__ decodeValue(std::string_view, const SourceTokens*);

PROTOREACH_ENCODED(Coverage)
PROTOREACH_ENCODED(ProgressRecord)
PROTOREACH_ENCODED(SavedStatistics)
PROTOREACH_ENCODED(SearchResult)
PROTOREACH_ENCODED(SearchStatistics)
PROTOREACH_ENCODED(std::vector<std::uint64_t>)
PROTOREACH_ENCODED(std::vector<SccCandidate>)
PROTOREACH_ENCODED(std::optional<std::vector<std::optional<ViolatingState>>>)

}  // namespace protoreach
