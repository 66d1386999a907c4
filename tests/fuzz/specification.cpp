#include <array>
#include <filesystem>

#include "compiler/backend/promela/promela.h"
#include "compiler/diagnostics/compile_error.h"
#include "compiler/format/format.h"
#include "compiler/frontend/frontend.h"
#include "compiler/import/fsa.h"
#include "compiler/transform/pipeline.h"
#include "runtime/report/text_utils.h"
#include "runtime/source/diagnostic_renderer.h"
#include "tests/fuzz/targets.h"

namespace protoreach::fuzz {
namespace {

constexpr std::uint32_t smallBound = 2;

void checkRendering(const Diagnostic& diagnostic, const Sources& sources) {
  require(renderDiagnostic(diagnostic, sources, false).ends_with('\n'), "a rendered diagnostic ends with a newline");
}

FrontendResult analyzeFiles(const std::map<std::string, std::string_view>& files) {
  return runFrontend("main.proto", {}, [&](const std::string& path) {
    const auto found = files.find(std::filesystem::path(path).lexically_normal());
    return found != files.end() ? std::string(found->second) : readStandardModule(path);
  });
}

void compileFiles(const std::map<std::string, std::string_view>& files) {
  const FrontendResult analysis = analyzeFiles(files);
  for (const Diagnostic& diagnostic : analysis.diagnostics) checkRendering(diagnostic, analysis.sources);
  require(analysis.model || !analysis.diagnostics.empty(), "a rejected specification has a diagnostic");
  if (!analysis.model) return;
  try {
    std::ignore = transform::compileModel(*analysis.model, {.bound = smallBound});
    std::ignore =
        backend::exportPromela(*analysis.model, analysis.sources,
                               {.bound = smallBound, .checks = CheckSet::safety(), .unrolling = ir::Unrolling::Always});
  } catch (const CompileError& error) {
    checkRendering(error.diagnostic, analysis.sources);
  }
}

}  // namespace

void fuzzSpecification(std::string_view input) {
  compileFiles({{"main.proto", input}});
  if (const auto formatted = format::formatText(input).text) {
    require(format::formatText(*formatted).text == formatted, "formatting is idempotent");
  }
}

void fuzzImports(std::string_view input) {
  constexpr std::array names{"main.proto", "a.proto", "b.proto", "lib/c.proto"};
  std::map<std::string, std::string_view> files;
  for (const std::string_view text : splitText('~', input)) {
    if (files.size() < names.size()) files.emplace(names[files.size()], text);
  }
  compileFiles(files);
}

void fuzzFsa(std::string_view input) {
  const Sources sources{{"machines.fsa", std::string(input)}};
  try {
    const std::string text = fsa::translateToSpecification(sources.front());
    require(analyzeFiles({{"main.proto", text}}).model.has_value(), "an imported specification has no errors");
  } catch (const CompileError& error) {
    checkRendering(error.diagnostic, sources);
  }
}

}  // namespace protoreach::fuzz
