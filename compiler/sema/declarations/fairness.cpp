#include "compiler/sema/declarations/fairness.h"

#include <map>

#include "compiler/sema/declarations/channels.h"

namespace protoreach::sema {
namespace {

struct FairnessSetting {
  model::Fairness level = model::Fairness::Weak;
  Span span;
};

std::optional<model::Fairness> checkFairnessLevel(Context& context, const Node& node) {
  if (node.children.size() < 2) return std::nullopt;
  const auto& level = node.children[1];
  if (level.text == "none") return model::Fairness::None;
  if (level.text == "weak") return model::Fairness::Weak;
  if (level.text == "strong") return model::Fairness::Strong;
  context.diagnostics
      .report(Code::InvalidFairness, level.span, "expected `none`, `weak` or `strong`, found `{}`", level.text)
      .suggestSpelling(level.text, {"none", "weak", "strong"});
  return std::nullopt;
}

}  // namespace

void checkFairness(Context& context) {
  // The key is an entity, or nullopt for a declaration without `for`.
  std::map<std::optional<Id>, FairnessSetting> settings;
  const auto addSetting = [&](std::optional<Id> entity, FairnessSetting setting) {
    const auto& first = settings.emplace(entity, setting).first->second;
    if (first.level == setting.level) return;
    context.diagnostics
        .report(Code::InvalidFairness, setting.span, "{} is declared twice, with different levels",
                entity ? fmt::format("the fairness of `{}`", context.model.machines[*entity].name)
                       : std::string("the default fairness"))
        .addRelated(first.span, "first declared here");
  };
  for (const auto& [scope, node] : context.items) {
    if (node.kind != Kind::Fairness) continue;
    const InstantiationScope instantiationScope(scope);
    const auto level = checkFairnessLevel(context, node);
    if (level && !node.findToken("for")) addSetting(std::nullopt, {*level, node.span});
    for (const auto& name : node.findChild(Kind::Names).getNamedChildren()) {
      const auto* entity = resolveEntity(scope, name);
      if (level && entity != nullptr) addSetting(entity->id, {*level, name.span});
    }
  }
  for (Id id = 0; id < context.model.machines.size(); ++id) {
    const auto found = settings.contains(id) ? settings.find(id) : settings.find(std::nullopt);
    if (found != settings.end()) context.model.machines[id].fairness = found->second.level;
  }
}

}  // namespace protoreach::sema
