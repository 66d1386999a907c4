#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/process.h"

namespace protoreach::test {
namespace {

struct Snippet {
  std::string language;
  std::vector<std::string> lines;
};

std::vector<Snippet> parseSnippets(const std::string& page) {
  std::vector<Snippet> snippets;
  bool isInSnippet = false;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      isInSnippet = !isInSnippet;
      if (isInSnippet) snippets.push_back({.language = line.substr(3)});
    } else if (isInSnippet) {
      snippets.back().lines.push_back(line);
    }
  }
  return snippets;
}

/// Executes the snippets of the tutorial.
class Tutorial : public testing::Test {
 protected:
  void appendSource(const Snippet& snippet) {
    for (const std::string& line : snippet.lines) source_ += line + "\n";
  }

  /// An empty line separates the hunks of `snippet`.
  void applyDiff(Snippet snippet) {
    std::string before;
    std::string after;
    snippet.lines.emplace_back();
    for (const std::string& line : snippet.lines) {
      if (line.empty()) {
        ASSERT_THAT(source_, testing::HasSubstr(before));
        source_.replace(source_.find(before), before.size(), after);
        before = after = "";
        continue;
      }
      if (line[0] != '+') before += line.substr(1) + "\n";
      if (line[0] != '-') after += line.substr(1) + "\n";
    }
  }

  /// The first line is the command. Each other line must be part of what it prints.
  void runCommand(const Snippet& snippet) {
    directory_.write("abp.proto", source_);
    std::vector<std::string> command{"env", "-C", directory_.path(), PROTOREACH_PROGRAM};
    std::istringstream words(snippet.lines.at(0).substr(std::string_view("$ protoreach").size()));
    for (std::string word; words >> word;) command.push_back(word);
    const ProcessResult process = runProgram(command, {"NO_COLOR=1", "CLICOLOR_FORCE=0", "COLUMNS=120"});
    for (std::size_t index = 1; index < snippet.lines.size(); ++index) {
      EXPECT_THAT(process.out + process.err, testing::HasSubstr(snippet.lines[index]));
    }
    statuses.push_back(process.status);
  }

  std::vector<int> statuses;

 private:
  TemporaryDirectory directory_;
  std::string source_;
};

TEST_F(Tutorial, CommandsPrintTheDocumentedOutput) {
  for (const Snippet& snippet : parseSnippets(readContent(PROTOREACH_ROOT "/docs/guide/tutorial.md"))) {
    if (snippet.language == "protoreach") {
      appendSource(snippet);
    } else if (snippet.language == "diff") {
      applyDiff(snippet);
    } else {
      ASSERT_EQ(snippet.language, "console");
      runCommand(snippet);
    }
  }
  EXPECT_THAT(statuses, testing::ElementsAre(0, 0, 1, 1, 0, 1, 0, 0, 1, 0));
}

}  // namespace
}  // namespace protoreach::test
