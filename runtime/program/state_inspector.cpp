#include "runtime/program/state_inspector.h"

#include <map>

#include "runtime/program/annotation_values.h"

namespace protoreach {
namespace {

using model::Type;
using model::TypeKind;

/// Decodes annotation values. Each has the fixed size of its type, including unused sequence elements and absent
/// optionals.
class AnnotationReader {
 public:
  explicit AnnotationReader(std::span<const std::uint64_t> words) : words_(words) {}

  [[nodiscard]] bool isAtEnd() const { return next_ == words_.size(); }
  std::uint64_t readWord() { return words_[next_++]; }

  model::Value readValue(const Type& type) {
    model::Value result;
    switch (type.kind) {
      case TypeKind::Optional: {
        const bool isPresent = readWord() != 0;
        result = readValue(*type.element);
        return isPresent ? result : model::Value{.none = true};
      }
      case TypeKind::Array:
        for (std::uint64_t index = 0; index < type.index->count(); ++index)
          result.items.push_back(readValue(*type.element));
        return result;
      case TypeKind::Seq: {
        const std::uint64_t length = readWord();
        for (std::int64_t index = 0; index < type.capacity; ++index) result.items.push_back(readValue(*type.element));
        result.items.resize(length);
        return result;
      }
      case TypeKind::Record:
        for (const model::Field& field : type.fields) result.items.push_back(readValue(*field.type));
        return result;
      case TypeKind::Set: return readSet(*type.element);
      default: return {.number = static_cast<std::int64_t>(readWord())};
    }
  }

 private:
  model::Value readSet(const Type& element) {
    model::Value result;
    std::uint64_t memberBits = 0;
    for (std::uint64_t index = 0; index < element.count(); ++index) {
      if (index % wordBits == 0) memberBits = readWord();
      if (((memberBits >> (index % wordBits)) & 1U) != 0) {
        result.items.push_back({.number = element.low + static_cast<std::int64_t>(index)});
      }
    }
    return result;
  }

  std::span<const std::uint64_t> words_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<model::Value> decodeAnnotationValues(std::span<const std::uint64_t> words,
                                                 std::span<const model::TypeRef> types) {
  AnnotationReader reader(words);
  std::vector<model::Value> values;
  values.reserve(types.size());
  for (const model::TypeRef& type : types) values.push_back(reader.readValue(*type));
  return values;
}

StateDetails StateInspector::inspect(const State& state) {
  batch_.setState(0, state);
  batch_.run(KernelKind::Explain, 1);

  StateDetails stateDetails;
  std::map<Id, Step> steps;
  std::vector<std::uint64_t> targets;
  batch_.materializeSuccessors(targets);
  const std::uint64_t* target = targets.data();
  for (const OutputTag tag : batch_.getSuccessors()) {
    steps[tag.getLabel()].target.emplace(target, target + state.size());
    target += state.size();
  }
  for (const OutputTag tag : batch_.getFindings()) {
    if (tag.getLabel() == OutputTag::noLabel) {
      if (isViolation(*modelInfo_, tag, modelInfo_->checks)) stateDetails.findings.push_back(tag.getPayloadId());
    } else if (modelInfo_->findings[tag.getPayloadId()].kind != FindingKind::Dropped) {
      steps[tag.getLabel()].abortFinding = tag.getPayloadId();
    }
  }
  for (AnnotationReader reader(batch_.getAnnotationWords()); !reader.isAtEnd();) {
    const OutputTag tag{reader.readWord()};
    Annotation annotation{.infoId = tag.getPayloadId()};
    for (const model::TypeRef& type : modelInfo_->annotationInfos[annotation.infoId].types)
      annotation.values.push_back(reader.readValue(*type));
    (tag.getLabel() == OutputTag::noLabel ? stateDetails.annotations : steps[tag.getLabel()].annotations)
        .push_back(std::move(annotation));
  }
  for (auto& [label, step] : steps) {
    step.label = label;
    stateDetails.steps.push_back(std::move(step));
  }
  return stateDetails;
}

}  // namespace protoreach
