#pragma once

#include <string_view>
#include <vector>

#include "runtime/report/decode/decoded_trace.h"
#include "runtime/verification/verdict.h"

namespace protoreach {

/// A violation, an undecided check or an unboundedness witness, with its decoded trace and explanation.
struct Counterexample {
  /// The compiled model that the states and labels of `trace` and `cycle` belong to.
  CompiledModel* model = nullptr;
  const Trace* trace = nullptr;
  /// Null if the trace is not a lasso.
  const Trace* cycle = nullptr;
  /// Its `code` is the kind of violation.
  Diagnostic primaryDiagnostic;
  /// Absent if there is no trace, as for a `reachable` violation.
  std::optional<DecodedTrace> decodedTrace;
  Diagnostics explanationNotes;
};

/// The results for one `ChannelInfo`.
struct ChannelStatistics {
  const ChannelInfo* channelInfo = nullptr;
  std::uint64_t maxObservedLength = 0;
  /// If false, an unexplored state may exceed `maxObservedLength`.
  bool isMaxLengthExact = false;
  bool exceedsBound = false;
  bool dropsMessages = false;
  /// An upper bound on the length of the channel's queues that holds for every `--bound`.
  std::optional<std::uint64_t> provenBound;
  std::optional<Counterexample> unboundednessWitness;
};

/// How the explored states were selected.
enum class Method : std::uint8_t { Search, RandomWalks, Replay };

/// Decoding a trace runs generated code, for which a limit may have left no time or memory.
enum class TraceDecoding : bool { Disabled, Enabled };

/// The input of the text, JSON, SARIF and HTML writers. It does not own what it points to.
struct Report {
  const ModelInfo* modelInfo = nullptr;
  const SearchResult* result = nullptr;
  const BoundednessResult* bounds = nullptr;
  Method method = Method::Search;
  TraceDecoding traceDecoding = TraceDecoding::Enabled;
  CheckSet checks;
  Verdict verdict = Verdict::Incomplete;
  std::vector<Counterexample> counterexamples;
  /// The checks that a boundary trap leaves undecided, each with a trace to the `cut` and a primary diagnostic that is
  /// a warning. Empty if there is a violation.
  std::vector<Counterexample> undecided;
  std::vector<ChannelStatistics> channels;
  /// The checks that hold for every bound.
  std::map<Check, Proof> proofs;
  /// Whether every reachable state was explored, or is represented by an explored state under a reduction.
  bool isExhaustive = false;
  /// See `collectSearchWarnings`.
  Diagnostics searchWarnings;
  /// The spans of the `cut` statements that the search executed.
  std::vector<Span> cutSpans;
  /// One message for each limit that made the search incomplete, with the option that raises it.
  std::vector<std::string> limitMessages;

  /// Returns whether this is a replay without a violation. It exits with success, but proves nothing.
  [[nodiscard]] bool isSuccessfulReplay() const { return method == Method::Replay && counterexamples.empty(); }
  [[nodiscard]] std::string_view getVerdictName() const;
  /// Returns the queue bound if the search checked every state within it.
  [[nodiscard]] std::optional<std::uint32_t> getCoveredBound() const;
  /// Returns whether the queue bound or a 64-bit overflow has cut a step.
  [[nodiscard]] bool hasCutSteps() const;
  /// Returns one witness for each unbounded queue.
  [[nodiscard]] std::vector<const Counterexample*> getUnboundednessWitnesses() const;
  /// Returns `counterexamples`, or if that is empty, `undecided` and the unboundedness witnesses.
  [[nodiscard]] std::vector<const Counterexample*> getReportedCounterexamples() const;
};

[[nodiscard]] Report buildReport(CompiledModel& model, const SearchResult& result, CheckSet checks,
                                 Method method = Method::Search);
[[nodiscard]] Report buildReport(const VerificationResult& verification, CheckSet checks,
                                 Method method = Method::Search, TraceDecoding traceDecoding = TraceDecoding::Enabled);

[[nodiscard]] std::vector<std::string> getNames(CheckSet checks);
[[nodiscard]] std::vector<std::string> getNames(Reductions reductions);
/// Returns the names of all reductions of `result`, those of time included.
[[nodiscard]] std::vector<std::string> getReductionNames(const SearchResult& result);
[[nodiscard]] Position getStartPosition(const Sources& sources, Span span);
/// Returns the start of `span` as `file:line:column`.
[[nodiscard]] std::string formatLocation(const Sources& sources, Span span);

}  // namespace protoreach
