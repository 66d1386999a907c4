#include "compiler/frontend/configurations.h"

namespace protoreach {

std::vector<Configuration> listConfigurations(const FrontendResult& frontendResult) {
  using syntax::Kind;
  std::vector<Configuration> configurations;
  if (frontendResult.trees.empty()) return configurations;
  for (const syntax::Node& node : frontendResult.trees.front().root.getChildren(Kind::Configuration)) {
    if (node.hasError) continue;
    Configuration& configuration = configurations.emplace_back(node.findChild(Kind::Name).text);
    for (const syntax::Node& setting : node.getChildren(Kind::Setting)) {
      const Span value = setting.findChild(Kind::Initializer).getNamedChild(0).span;
      configuration.definitions.push_back(
          {setting.getNamedChild(0).text, std::string(getText(frontendResult.sources, value))});
    }
    if (const syntax::Node& expectation = node.findChild(Kind::Expectation)) {
      configuration.expectedVerdict = expectation.getNamedChild(0).text;
      configuration.expectedViolation = syntax::unescapeString(expectation.findChild(Kind::String));
    }
  }
  return configurations;
}

}  // namespace protoreach
