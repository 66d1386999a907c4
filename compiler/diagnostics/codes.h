#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/source/diagnostic.h"

/// All diagnostic codes of the front end. Each has a test and an entry in docs/reference/diagnostics.md.
#define PROTOREACH_CODES(CODE)                              \
  CODE(UnreadableFile, "unreadable-file", Error)            \
  CODE(InvalidEncoding, "invalid-encoding", Error)          \
  CODE(ProtocolBuffers, "protocol-buffers", Error)          \
  CODE(StrayCharacter, "stray-character", Error)            \
  CODE(Unterminated, "unterminated", Error)                 \
  CODE(UnbalancedBrace, "unbalanced-brace", Error)          \
  CODE(Syntax, "syntax", Error)                             \
  CODE(ReservedWord, "reserved-word", Error)                \
  CODE(ProtocolLine, "protocol-line", Error)                \
  CODE(ImportCycle, "import-cycle", Error)                  \
  CODE(BadDefinition, "bad-definition", Error)              \
  CODE(UnknownName, "unknown-name", Error)                  \
  CODE(DuplicateName, "duplicate-name", Error)              \
  CODE(HiddenName, "hidden-name", Error)                    \
  CODE(WrongKind, "wrong-kind", Error)                      \
  CODE(NotVisible, "not-visible", Error)                    \
  CODE(Recursion, "recursion", Error)                       \
  CODE(TypeMismatch, "type-mismatch", Error)                \
  CODE(InvalidType, "invalid-type", Error)                  \
  CODE(ArgumentCount, "argument-count", Error)              \
  CODE(RecordFields, "record-fields", Error)                \
  CODE(NotAssignable, "not-assignable", Error)              \
  CODE(ConstantFails, "constant-fails", Error)              \
  CODE(FalseAssertion, "false-assertion", Error)            \
  CODE(SymmetricValue, "symmetric-value", Error)            \
  CODE(SymmetricLoop, "symmetric-loop", Error)              \
  CODE(UnusedPattern, "unused-pattern", Error)              \
  CODE(VariablePattern, "variable-pattern", Error)          \
  CODE(InvalidChannel, "invalid-channel", Error)            \
  CODE(DuplicateRoute, "duplicate-route", Error)            \
  CODE(NoChannel, "no-channel", Error)                      \
  CODE(WrongDirection, "wrong-direction", Error)            \
  CODE(AmbiguousPeer, "ambiguous-peer", Error)              \
  CODE(NoStates, "no-states", Error)                        \
  CODE(NotInService, "not-in-service", Error)               \
  CODE(NotInTemplate, "not-in-template", Error)             \
  CODE(InvalidRendezvous, "invalid-rendezvous", Error)      \
  CODE(InvalidFormula, "invalid-formula", Error)            \
  CODE(InvalidFairness, "invalid-fairness", Error)          \
  CODE(InvalidStepProperty, "invalid-step-property", Error) \
  CODE(MisplacedConstruct, "misplaced-construct", Error)    \
  CODE(Limit, "limit", Error)                               \
  CODE(UnreachableState, "unreachable-state", Warning)      \
  CODE(NeverReceived, "never-received", Warning)            \
  CODE(NeverArrives, "never-arrives", Warning)              \
  CODE(NeverHappens, "never-happens", Warning)              \
  CODE(Unused, "unused", Warning)                           \
  CODE(DecidedComparison, "decided-comparison", Warning)    \
  CODE(BoundToFail, "bound-to-fail", Warning)               \
  CODE(AtomicBroadcast, "atomic-broadcast", Warning)        \
  CODE(EmptyDomain, "empty-domain", Warning)                \
  CODE(DescendingRange, "descending-range", Warning)        \
  CODE(InitialStateAtom, "initial-state-atom", Warning)     \
  CODE(NeverStarted, "never-started", Warning)              \
  CODE(NoEntity, "no-entity", Warning)                      \
  CODE(StarvedTimeout, "starved-timeout", Warning)

namespace protoreach {

#define PROTOREACH_ENUMERATOR(identifier, name, severity) identifier,
enum class Code : std::uint8_t { PROTOREACH_CODES(PROTOREACH_ENUMERATOR) };
#undef PROTOREACH_ENUMERATOR

struct CodeInfo {
  std::string_view name;
  Severity severity;
};

#define PROTOREACH_ENTRY(identifier, name, severity) CodeInfo{name, Severity::severity},
/// Indexed by `Code`.
inline constexpr std::array codeCatalogue{PROTOREACH_CODES(PROTOREACH_ENTRY)};
#undef PROTOREACH_ENTRY

}  // namespace protoreach
