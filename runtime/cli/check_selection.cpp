#include "runtime/cli/check_selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "runtime/report/report.h"
#include "runtime/report/text_utils.h"
#include "runtime/source/display_width.h"
#include "runtime/source/string_utils.h"

namespace protoreach {
namespace {

void requireDeclaredProperties(std::string_view option, const std::vector<std::string>& names,
                               std::span<const PropertyInfo> properties) {
  for (const std::string& name : names) {
    if (std::ranges::contains(properties, name, &PropertyInfo::name)) continue;
    std::vector<std::string> choices = getNames(CheckSet::all());
    choices.emplace_back("safety");
    choices.append_range(properties | std::views::transform(&PropertyInfo::name));
    throw std::invalid_argument(fmt::format("`{}` expects a kind of check or a property, not `{}`: {}", option,
                                            makePrintable(name), formatList(choices, "or")));
  }
}

}  // namespace

void CheckSelection::Names::parse(std::string_view text) {
  for (const std::string_view item : splitText(',', text)) {
    const std::string name = collapseWhitespace(item);
    bool isKind = false;
    for (const Check check : CheckSet::all().toList()) {
      if (name != getName(check) && (name != "safety" || !CheckSet::safety().has(check))) continue;
      kinds.set(check);
      isKind = true;
    }
    if (!isKind) properties.push_back(name);
  }
}

Options CheckSelection::createOptions() {
  const auto makeOption = [](std::string name, std::string help, Names& names) {
    return Option{std::move(name), "KIND,...", std::move(help),
                  [&names](const std::string& text) { names.parse(text); }, Option::Occurrence::ZeroOrMore};
  };
  return {makeOption("--only",
                     fmt::format("Run only these checks, or the properties with these names: {}. `safety` stands for "
                                 "the first {}. A failing step is always reported",
                                 joinStrings(getNames(CheckSet::all())), CheckSet::safety().toList().size()),
                     included_),
          makeOption("--skip", "Disable these checks, or the properties with these names", excluded_)};
}

void CheckSelection::setDefault(CheckSet checks, std::vector<std::string> skippedProperties) {
  default_ = {checks, std::move(skippedProperties)};
}

CheckSet CheckSelection::select(std::span<const PropertyInfo> properties) const {
  const bool usesDefault = included_.kinds == CheckSet() && included_.properties.empty();
  const auto isSelected = [&](const PropertyInfo& property) {
    const auto isListed = [&](const Names& names) { return std::ranges::contains(names.properties, property.name); };
    return !isListed(excluded_) &&
           (usesDefault ? !isListed(default_) : isListed(included_) || included_.kinds.has(property.check));
  };
  CheckSet checks = usesDefault ? default_.kinds : included_.kinds;
  for (const PropertyInfo& property : properties) {
    if (!usesDefault && isSelected(property)) checks.set(property.check);
  }
  checks = checks - excluded_.kinds;
  for (const auto& [index, property] : std::views::enumerate(properties)) {
    if (!checks.has(property.check) || isSelected(property)) continue;
    if (std::cmp_greater_equal(index, CheckSet::maxSkippableProperties)) {
      throw std::invalid_argument(fmt::format("cannot leave out `{}`: only the first {} properties can be skipped",
                                              property.name, CheckSet::maxSkippableProperties));
    }
    checks.skipProperty(index);
  }
  return checks;
}

CheckSet CheckSelection::selectOrThrow(std::span<const PropertyInfo> properties) const {
  requireDeclaredProperties("--only", included_.properties, properties);
  requireDeclaredProperties("--skip", excluded_.properties, properties);
  return select(properties);
}

}  // namespace protoreach
