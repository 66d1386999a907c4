#pragma once

#include <cstddef>
#include <cstdint>

/// Resource limits of the front end, as documented in docs/reference/limits.md.
namespace protoreach::limits {

/// The size and the token count are totals over all files of a specification.
inline constexpr std::size_t maxSourceBytes = std::size_t{16} << 20U;
inline constexpr std::size_t maxTokenCount = 2'000'000;
/// Applies to everything that is traversed recursively: expressions, blocks, types, calls, definitions and imports.
inline constexpr std::uint32_t maxDepth = 1'000;
inline constexpr std::uint64_t maxInstanceCount = 10'000;
/// The number of scalars in one value; a set counts each possible member.
inline constexpr std::uint64_t maxTypeSize = 1'000'000;
/// The number of values, and of scalars in one value, of a composite type that is a set's element, an index or a
/// domain.
inline constexpr std::uint64_t maxEnumeratedValueCount = 65'536;
inline constexpr std::uint64_t maxEnumeratedTypeSize = 64;
/// The number of operations in one function or action after inlining its calls.
inline constexpr std::uint64_t maxInlinedSize = 1'000'000;
/// The total number of operations and value copies in constant evaluation.
inline constexpr std::uint64_t maxEvaluationSteps = 10'000'000;
/// Applies to errors and to warnings separately.
inline constexpr std::size_t maxDiagnosticCount = 100;

}  // namespace protoreach::limits
