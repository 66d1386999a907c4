#include <ranges>

#include "compiler/lowering/context/service_tables.h"
#include "compiler/lowering/transitions/transition_lowering.h"
#include "compiler/lowering/values/encoding.h"

namespace protoreach::lowering {
namespace {

Value encodeLetter(const EventAlphabet& alphabet, const model::Signature& event,
                   const std::vector<SymbolicValue>& fields) {
  Value letter = 0;
  std::int64_t stride = 1;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const std::vector<Value> scalars = encodeValue(fields[index], *event.fields[index].type);
    for (const auto& [scalar, radix] : std::views::zip(scalars, alphabet.radices[index])) {
      letter = letter + scalar * stride;
      stride *= radix;
    }
  }
  return letter;
}

}  // namespace

Abort::Kind getAbortKind(const Finding& failure) {
  if (failure.kind == FindingKind::Overflow) return Abort::Kind::Undetermined;
  if (failure.kind == FindingKind::Cut) return Abort::Kind::Cut;
  return failure.check == Check::Assertion ? Abort::Kind::Assertion : Abort::Kind::RuntimeError;
}

std::vector<ir::FlagValue> unpackCoverageFlags(const ServiceTables& tables, std::span<const Value> masks) {
  std::vector<ir::FlagValue> flags;
  for (const Id flag : tables.coverageFlags) {
    const auto bit = static_cast<std::int64_t>(flags.size() % ServiceTables::flagsPerElement);
    flags.emplace_back(flag, !equal(masks[flags.size() / ServiceTables::flagsPerElement] & (Value(1) << bit), 0));
  }
  return flags;
}

void TransitionLowering::callNondeterministicService(const Instance& service, Id event,
                                                     const std::vector<SymbolicValue>& fields, Span span) {
  const ServiceTables& tables = *service.tables;
  const auto& [alphabet, outcomes] = tables.events.at(event);
  ir::ExpressionPool& pool = *context_->module.pool;
  recordAccess(ir::AccessKind::CallService, service.id);
  const Value isCalled = state_.pathCondition;
  Value& set = configurationSets_.try_emplace(service.id, service.configurationSet).first->second;
  const Value outcome =
      pool.lookUp(outcomes, set * alphabet.letterCount + encodeLetter(alphabet, context_->model.events[event], fields));

  const Value isRefused = equal(outcome, ServiceTables::refusal);
  rejectEvent(service, event, isRefused, set, span);
  std::vector<Value> masks;
  masks.reserve(tables.coverageMasks.size());
  for (const ir::ConstantTable& table : tables.coverageMasks)
    masks.push_back(select(state_.getActiveCondition(), pool.lookUp(table, outcome), 0));
  serviceFlags_.append_range(unpackCoverageFlags(tables, masks));
  for (std::int64_t failureOutcome = 0; const Finding& failure : tables.failures)
    state_.addAbort(equal(outcome, ++failureOutcome), getAbortKind(failure), failure);

  set = select(isCalled, pool.lookUp(tables.targetSets, outcome), set);
  getControlState(service) = select(isCalled, pool.lookUp(tables.targetStates, outcome), getControlState(service));
}

}  // namespace protoreach::lowering
