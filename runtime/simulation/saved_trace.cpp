#include "runtime/simulation/saved_trace.h"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>

#include "runtime/report/writers/json.h"
#include "runtime/source/unicode.h"
#include "runtime/unbounded/boundedness_result.h"

namespace protoreach {
namespace {

using nlohmann::json;

template <class Type>
std::optional<Type> getOptional(const json& object, const char* key) {
  return object.contains(key) ? std::optional(object.at(key).get<Type>()) : std::nullopt;
}

/// Checks the range, because nlohmann::json converts any number without doing so.
std::optional<std::uint32_t> getOptionalUint32(const json& object, const char* key) {
  if (!object.contains(key)) return std::nullopt;
  const json& number = object.at(key);
  constexpr auto maxValue = std::numeric_limits<std::uint32_t>::max();
  if (number.is_number_unsigned() && number.get<std::uint64_t>() <= maxValue) return number.get<std::uint32_t>();
  throw std::runtime_error(fmt::format("`{}` must be a whole number from 0 to {}", key, maxValue));
}

std::optional<Position> parseSourcePosition(const json& item) {
  const auto line = getOptionalUint32(item, "line");
  return line ? std::optional(Position{*line, getOptionalUint32(item, "column").value_or(1)}) : std::nullopt;
}

SavedStep parseStep(const json& item) {
  SavedStep step{.actor = item.at("actor").get<std::string>(),
                 .action = item.at("action").get<std::string>(),
                 .choices = getOptional<std::string>(item, "for"),
                 .sender = getOptional<std::string>(item, "from"),
                 .effects = getOptional<std::string>(item, "effects"),
                 .channel = getOptionalUint32(item, "channel"),
                 .position = getOptionalUint32(item, "position")};
  if (step.action == "tick") {
    const json tickCount = item.value("ticks", json(1U));
    if (!tickCount.is_number_unsigned()) throw std::runtime_error("`ticks` must be a whole number from 0");
    step.tickCount = tickCount.get<std::uint64_t>();
  }
  step.sourcePosition = parseSourcePosition(item);
  if (item.contains("receiver")) {
    const json& receiver = item.at("receiver");
    step.receiver = SavedReceiver{receiver.at("actor").get<std::string>(), getOptional<std::string>(receiver, "for"),
                                  parseSourcePosition(receiver)};
  }
  return step;
}

std::vector<SavedStep> parseSteps(const json& list) {
  std::vector<SavedStep> steps;
  for (const json& item : list.get_ref<const json::array_t&>()) steps.push_back(parseStep(item));
  return steps;
}

/// Returns the JSON object with the key `trace`: `document` itself, or the violation `number`.
const json* findTraceObject(const json& document, std::optional<std::size_t> number) {
  if (!document.contains("violations")) return &document;
  std::size_t count = 0;
  for (const json& violation : document.at("violations")) {
    ++count;
    if (number.value_or(count) == count && violation.contains("trace")) return &violation;
  }
  throw std::runtime_error(number ? fmt::format("it has no violation {} with a trace", *number)
                                  : "it has no violation with a trace");
}

SavedTrace parseTrace(const json& document, std::optional<std::size_t> violationNumber) {
  if (const auto format = getOptionalUint32(document, "trace_format").value_or(traceFormat); format != traceFormat) {
    throw std::runtime_error(
        fmt::format("its format is version {}, and this program reads version {}", format, traceFormat));
  }
  SavedTrace trace{.bound = getOptionalUint32(document, "bound")};
  const json& traceObject = *findTraceObject(document, violationNumber);
  if (traceObject.contains("initial")) {
    for (const auto& [name, value] : traceObject.at("initial").get_ref<const json::object_t&>())
      trace.initialValues.push_back({name, value.get<std::string>()});
  }
  trace.steps = parseSteps(traceObject.at("trace"));
  if (traceObject.contains("cycle")) trace.cycle = parseSteps(traceObject.at("cycle"));
  trace.isUnboundednessWitness = traceObject.value("kind", "") == unboundedChannelKind;
  trace.isTemporalViolation = traceObject.value("kind", "") == getName(Check::Temporal);
  if (document.contains("constants")) {
    for (const json& constant : document.at("constants")) {
      if (!constant.value("overridden", false)) continue;
      trace.constants.push_back({constant.at("name").get<std::string>(), constant.at("value").get<std::string>()});
    }
  }
  trace.skippedProperties = document.value("skipped_properties", trace.skippedProperties);
  if (const auto names = getOptional<std::vector<std::string>>(document, "checks")) {
    for (const Check check : CheckSet::all().toList())
      trace.checks.set(check, std::ranges::contains(*names, getName(check)));
  }
  return trace;
}

/// Returns the position and the cause if parsing failed after `bytesRead` bytes because of a wrong encoding or a
/// confusable character, such as a typographic quote.
std::optional<std::string> diagnoseEncoding(std::istream& file, std::size_t bytesRead) {
  constexpr std::size_t maxContinuationBytes = 3;
  std::string bytes(bytesRead + maxContinuationBytes, '\0');
  file.clear();
  bytes.resize(file.seekg(0).read(bytes.data(), std::ssize(bytes)).gcount());
  const SourceFile source("", std::string(stripByteOrderMark(bytes)));
  const std::string_view text = source.text();
  const std::size_t errorOffset = bytesRead - 1 - (bytes.size() - text.size());
  const auto formatError = [&](std::size_t offset, const std::string& message) {
    const auto [line, column] = source.getPosition(static_cast<std::uint32_t>(offset));
    return fmt::format("line {}, column {}: {}", line, column, message);
  };
  if (const auto error = findEncodingError(text, 0); error && error->primary->span.begin <= errorOffset) {
    return formatError(error->primary->span.begin, error->message + "; " + error->help.front());
  }
  const auto confusable = errorOffset < text.size() ? findConfusable(text.substr(errorOffset)) : std::nullopt;
  return confusable && confusable->text.size() > 1 ? std::optional(formatError(errorOffset, confusable->message()))
                                                   : std::nullopt;
}

std::string formatJsonError(const json::exception& error) {
  const std::string_view text = error.what();
  return fmt::format("it is not what `check --json` or `simulate` writes ({})", text.substr(text.find(' ') + 1));
}

}  // namespace

SavedTrace readTrace(const std::string& path, std::optional<std::size_t> violationNumber) {
  const auto createError = [&](std::string_view reason) {
    return std::runtime_error(fmt::format("cannot read a trace from `{}`: {}", path, reason));
  };
  std::ifstream file(path);
  if (!file) throw createError(std::strerror(errno));
  try {
    return parseTrace(json::parse(file), violationNumber);
  } catch (const json::parse_error& error) {
    throw createError(diagnoseEncoding(file, error.byte).value_or(formatJsonError(error)));
  } catch (const json::exception& error) {
    throw createError(formatJsonError(error));
  } catch (const std::runtime_error& error) {
    throw createError(error.what());
  }
}

}  // namespace protoreach
