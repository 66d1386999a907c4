#include "runtime/simulation/simulator.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <random>

#include "runtime/program/capacity_error.h"
#include "runtime/program/ticks.h"
#include "runtime/report/atomic_file.h"
#include "runtime/report/text_utils.h"
#include "runtime/report/writers/json.h"
#include "runtime/report/writers/text.h"
#include "runtime/simulation/initial_state_selector.h"
#include "runtime/simulation/tick_steps.h"
#include "runtime/simulation/trace_checker.h"
#include "runtime/source/display_width.h"

namespace protoreach {
namespace {

constexpr std::string_view simulatorHelp = R"(  NUMBER      take that step
  random [N]  take N steps at random
  tick [N]    let N ticks pass, or as many as change no step
  undo [N]    take back N steps
  initial NAME = VALUE
              start again, with that initial value
  chart       show the run so far
  save FILE   save it, for `replay` and `simulate --from`
  quit
The first letter of a command will do.
)";

/// Limits the trap search after each step, to keep the simulator responsive.
constexpr std::uint64_t maxInteractiveTrapStates = 200'000;
/// Nor does that search cause a recompilation once some queue has this many slots.
constexpr std::uint64_t maxInteractiveTrapCapacity = 64;

class Simulator {
 public:
  Simulator(CompiledModel& model, Trace trace, std::uint64_t seed, Output& output, SimulatorSession& session)
      : model_(model),
        modelInfo_(model.getModelInfo()),
        inspector_(model),
        trace_(std::move(trace)),
        random_(seed),
        output_(output),
        session_(session) {}

  bool run(std::istream& input) {
    printOnce([this] {
      output_.print("Simulating `{}`. Enter a step's number, or `help`.\n", modelInfo_.protocol);
      if (modelInfo_.initialStates.size() == 1) return;
      output_.print("There are {}; `initial NAME = VALUE` chooses among them.\n",
                    formatCount(modelInfo_.initialStates.size(), "initial state"));
    });
    if (modelInfo_.initialStates.size() > 1) printInitialValues();
    printState();
    for (std::size_t index = 0; finishResponse(), index < session_.commands.size() || readCommand(input); ++index) {
      try {
        if (!executeCommand(session_.commands[index])) return session_.isViolated;
      } catch (const std::invalid_argument& error) {
        printOnce([&] { output_.print("{}\n", makePrintable(error.what())); });
      }
    }
    output_.write("\n");
    return session_.isViolated;
  }

 private:
  /// Calls `print` for the next part of the response, unless an earlier run of the session has done so. `print` must
  /// write nothing until it has expanded all the states that it needs.
  void printOnce(const std::function<void()>& print) {
    if (responseIndex_ < session_.responseCount || partIndex_++ < session_.printedPartCount) return;
    print();
    ++session_.printedPartCount;
  }

  void finishResponse() {
    partIndex_ = 0;
    if (++responseIndex_ <= session_.responseCount) return;
    session_.responseCount = responseIndex_;
    session_.printedPartCount = 0;
  }

  bool readCommand(std::istream& input) {
    printPrompt();
    std::string line;
    if (!std::getline(input, line)) return false;
    // Echoes the command, as a terminal would have done.
    if (!output_.isTerminal()) output_.print("{}\n", makePrintable(collapseWhitespace(line)));
    session_.commands.push_back(std::move(line));
    return true;
  }

  void printPrompt() {
    output_.write("> ");
    output_.flush();
  }

  static std::size_t parseNumber(const std::string& text) {
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0')
      throw std::invalid_argument("`" + text + "` is neither a command nor a number; try `help`");
    return number;
  }

  /// Returns false for `quit`.
  bool executeCommand(const std::string& line) {
    const std::string normalized = collapseWhitespace(line);
    const std::string word = normalized.substr(0, normalized.find(' '));
    const std::string argument = normalized.substr(std::min(word.size() + 1, normalized.size()));
    const auto isCommand = [&](std::string_view command) { return command.starts_with(word); };
    if (word.empty()) return true;
    if (isCommand("quit")) return false;
    if (isCommand("help") || isCommand("?")) {
      printOnce([this] { output_.write(simulatorHelp); });
    } else if (isCommand("chart")) {
      printOnce(
          [this] { writeTrace(output_, modelInfo_, decodeTrace(modelInfo_, inspector_, trace_), defaultChartSteps); });
    } else if (isCommand("save")) {
      printOnce([&] { saveTrace(argument); });
    } else if (isCommand("initial")) {
      restartWithValue(argument);
      printInitialValues();
      printState();
    } else if (isCommand("tick")) {
      takeTicks(argument.empty() ? std::nullopt : std::optional(parseNumber(argument)));
      printState();
    } else {
      const auto parseCount = [&] { return argument.empty() ? 1 : parseNumber(argument); };
      isCommand("undo")     ? undoSteps(parseCount())
      : isCommand("random") ? takeRandomSteps(parseCount())
                            : takeNumberedStep(parseNumber(normalized));
      printState();
    }
    return true;
  }

  std::vector<Step> getEnabledSteps() {
    std::vector<Step> steps =
        trace_.endsWithAbort() ? std::vector<Step>() : inspector_.inspect(trace_.states.back()).steps;
    std::erase_if(steps, [](const Step& step) { return !step.exists(); });
    return steps;
  }

  DecodedState decodeCurrentState() { return decodeState(modelInfo_, inspector_.inspect(trace_.states.back())); }

  void takeStep(const Step& step) {
    printOnce([&] {
      const DecodedStep decoded = decodeStepWithChanges(modelInfo_, inspector_, step, decodeCurrentState());
      output_.print("step {}: {}\n", trace_.labels.size() + 1, makePrintable(formatStep(modelInfo_, decoded)));
    });
    trace_.labels.push_back(step.label);
    if (step.target) trace_.states.push_back(*step.target);
  }

  void takeNumberedStep(std::size_t number) {
    const std::vector<Step> steps = getEnabledSteps();
    if (number < 1 || number > steps.size())
      throw std::invalid_argument(fmt::format("there is no step {} here", number));
    takeStep(steps[number - 1]);
  }

  /// Without `tickCount`, it stops at the next tick that can enable a step or make one urgent.
  void takeTicks(std::optional<std::uint64_t> tickCount) {
    if (!modelInfo_.time || !std::ranges::contains(getEnabledSteps(), modelInfo_.time->tickLabel, &Step::label))
      throw std::invalid_argument("no tick is possible here");
    const std::uint64_t elapsedCount =
        appendTicks(modelInfo_, inspector_, trace_,
                    tickCount.value_or(countTicksToNextThreshold(*modelInfo_.time, trace_.states.back())));
    if (elapsedCount == 0) return;
    printOnce([&] {
      output_.print("step {}: {}\n", trace_.labels.size(),
                    formatStep(modelInfo_, decodeTicks(modelInfo_, elapsedCount)));
    });
  }

  /// Stops early at a violation.
  void takeRandomSteps(std::size_t count) {
    for (std::vector<Step> steps; count > 0 && !(steps = getEnabledSteps()).empty(); --count) {
      takeStep(steps[random_() % steps.size()]);
      if (!inspector_.inspect(trace_.states.back()).findings.empty()) return;
    }
  }

  DecodedState decodeInitialState() { return decodeState(modelInfo_, inspector_.inspect(trace_.states.front())); }

  void printInitialValues() {
    printOnce([this] {
      output_.print("The run starts with {}.\n", makePrintable(formatInitialValues(modelInfo_, decodeInitialState())));
    });
  }

  /// `assignment` is `NAME = VALUE`. The other initial values are kept as far as the constraints allow.
  void restartWithValue(const std::string& assignment) {
    const std::size_t equalsIndex = assignment.find('=');
    if (equalsIndex == std::string::npos) throw std::invalid_argument("`initial` needs `NAME = VALUE`");
    const std::string name = collapseWhitespace(assignment.substr(0, equalsIndex));
    const std::string value = collapseWhitespace(assignment.substr(equalsIndex + 1));
    InitialStateSelector selector(model_);
    const InitialChoice* choice = selector.findChoice(name);
    if (choice == nullptr)
      throw std::invalid_argument(fmt::format("`{}` is no variable with several initial values", name));
    if (!selector.requireValue(*choice, value))
      throw std::invalid_argument(fmt::format("no initial state has `{} = {}`", name, value));
    const DecodedState previous = decodeInitialState();
    for (const InitialChoice& other : modelInfo_.initialChoices)
      selector.requireValue(other, previous.instances[other.instance].variables[other.variable]);
    trace_ = {.states = {*selector.getCandidates().front()}};
  }

  void undoSteps(std::size_t count) {
    if (trace_.labels.empty()) throw std::invalid_argument("there is no step to undo");
    if (count == 0) return;
    trace_.labels.resize(trace_.labels.size() - std::min(count, trace_.labels.size()));
    trace_.states.resize(trace_.labels.size() + 1);
  }

  /// Converts an I/O error to a command error, so that a bad `path` does not end the simulation.
  void saveTrace(const std::string& path) try {
    if (path.empty()) throw std::invalid_argument("`save` needs the name of a file");
    requireNotSourceFile(path, modelInfo_.sources);
    AtomicFile file(path);
    writeJson(file.getOutput(), modelInfo_, decodeTrace(modelInfo_, inspector_, trace_));
    file.commit();
    output_.print("saved {} to {}\n", formatCount(trace_.labels.size(), "step"), makePrintable(path));
  } catch (const std::system_error& error) {
    throw std::invalid_argument(error.what());
  }

  SearchResult checkCurrentState() try {
    return checkTraceEnd(model_, trace_, modelInfo_.checks, maxInteractiveTrapStates);
  } catch (const CapacityExceededError&) {
    const auto isLarge = [](const QueueInfo& queue) { return queue.allocatedCapacity >= maxInteractiveTrapCapacity; };
    if (std::ranges::none_of(modelInfo_.queues, isLarge)) throw;
    return checkTraceEnd(model_, trace_, modelInfo_.checks, 0);
  }

  void printState() {
    printOnce([this] { writeState(); });
  }

  void writeState() {
    const DecodedState state = decodeCurrentState();
    const std::vector<Step> steps = getEnabledSteps();
    std::vector<DecodedStep> decodedSteps;
    decodedSteps.reserve(steps.size());
    for (const Step& step : steps) decodedSteps.push_back(decodeStepWithChanges(modelInfo_, inspector_, step, state));
    const SearchResult result = checkCurrentState();
    const Report report = buildReport(model_, result, modelInfo_.checks, Method::Replay);
    session_.isViolated = !result.violations.empty();

    output_.write("\n");
    writeSummaryRows(output_, buildStateRows(modelInfo_, state));
    output_.write("\n");
    for (const Counterexample& counterexample : report.counterexamples) {
      writeDiagnostics(output_, {counterexample.primaryDiagnostic}, modelInfo_.sources);
      writeDiagnostics(output_, counterexample.explanationNotes, modelInfo_.sources);
    }
    if (steps.empty()) output_.write("No step is possible; `undo` goes back.\n");
    for (const DecodedStep& step : decodedSteps) {
      const Label& label = modelInfo_.labels[step.label];
      const std::string suffix =
          label.kind == StepKind::Tick
              ? fmt::format("(`tick` takes {})", countTicksToNextThreshold(*modelInfo_.time, trace_.states.back()))
              : fmt::format("({}line {})", label.optional ? "optional, " : "",
                            getStartPosition(modelInfo_.sources, label.span).line);
      output_.print("{:>4}) {}  {}\n", &step - decodedSteps.data() + 1, makePrintable(formatStep(modelInfo_, step)),
                    applyStyle(suffix, ansi::faint, output_.getTerminalInfo().colour));
    }
  }

  CompiledModel& model_;
  const ModelInfo& modelInfo_;
  StateInspector inspector_;
  Trace trace_;
  std::mt19937_64 random_;
  Output& output_;
  SimulatorSession& session_;
  std::size_t responseIndex_ = 0;
  std::size_t partIndex_ = 0;
};

}  // namespace

bool simulate(CompiledModel& model, Trace trace, std::uint64_t seed, std::istream& input, Output& output,
              SimulatorSession& session) {
  return Simulator(model, std::move(trace), seed, output, session).run(input);
}

}  // namespace protoreach
