#include "compiler/backend/aot/object_emitter.h"
#include "compiler/cli/commands.h"
#include "compiler/cli/specification_arguments.h"
#include "compiler/driver/driver.h"
#include "compiler/ir/printer.h"
#include "compiler/ir/verifier.h"
#include "compiler/lowering/lowering.h"
#include "compiler/standalone/build_planner.h"
#include "compiler/standalone/linker.h"
#include "runtime/cli/value_parsers.h"
#include "runtime/report/atomic_file.h"

namespace protoreach {
namespace {

struct BuildArguments {
  SpecificationArguments specification;
  std::string outputPath;
  bool isNativeCpu = false;
  /// Absent for an executable.
  std::optional<backend::EmitKind> emitKind;
  /// `--emit ir`, which bypasses the back end.
  bool emitsIr = false;
  bool mpi = false;
  std::optional<std::string> linker;
};

void writeOutputFile(const std::string& path, std::string_view content, bool isExecutable) try {
  replaceFile(path, content, std::filesystem::perms{isExecutable ? 0777U : 0666U});
} catch (const std::system_error& error) {
  throw CompileError(
      {.code = "unwritable-output",
       .message = fmt::format("cannot write `{}`: {}", path, error.code().message()),
       .help = {"give `-o` the name of a file in a directory that exists, is writable and has free space"}});
}

void buildVerifier(const BuildArguments& arguments, const FrontendResult& frontendResult) try {
  if (arguments.emitsIr) {
    const lowering::Options options =
        JitModelProvider(frontendResult, arguments.specification.bound.value_or(defaultBound), CheckSet::all())
            .getOptions();
    const lowering::LoweredModel lowered = lowering::lowerModel(*frontendResult.model, options);
    ir::verifyModule(lowered.module);
    return writeOutputFile(arguments.outputPath.empty() ? "-" : arguments.outputPath, ir::printModule(lowered.module),
                           false);
  }
  std::optional<standalone::Linker> linker;
  if (!arguments.emitKind) linker.emplace(arguments.linker.value_or(arguments.mpi ? "mpicxx" : "c++"), arguments.mpi);
  backend::BuildPlan plan = standalone::planBuild(frontendResult, arguments.specification.bound);
  plan.embeddedModel.isNativeCpu = arguments.isNativeCpu;
  const std::string content = linker ? linker->link(emitObjectFiles(plan)) : emitSingleFile(plan, *arguments.emitKind);
  writeOutputFile(arguments.outputPath.empty() ? "-" : arguments.outputPath, content, linker.has_value());
} catch (const CompileError& error) {
  throw DiagnosticError({frontendResult.sources, {error.diagnostic}});
}

ExitStatus runBuild(const BuildArguments& arguments) {
  const bool isText = arguments.emitsIr || (arguments.emitKind && arguments.emitKind != backend::EmitKind::Object);
  if (arguments.outputPath.empty() && !isText)
    throw std::invalid_argument("`-o FILE` is missing: name the file to write");
  if (arguments.mpi && (arguments.emitKind || arguments.emitsIr))
    throw std::invalid_argument("`--mpi` affects only linking, and `--emit` links nothing");
  const FrontendResult frontendResult = arguments.specification.loadOrThrow();
  requireNotSourceFile(arguments.outputPath, frontendResult.sources);
  printDiagnostics(frontendResult.diagnostics, frontendResult.sources);
  buildVerifier(arguments, frontendResult);
  return ExitStatus::Success;
}

}  // namespace

Command createBuildCommand() {
  const auto arguments = std::make_shared<BuildArguments>();
  const Options options{
      {"-o,--output", "FILE", "The file to write. Without it, `--emit llvm`, `asm` and `ir` use standard output",
       [arguments](const std::string& path) { arguments->outputPath = path; }},
      {"--cpu", "portable|native",
       "Generate code for every processor of this architecture (the default), or only for this one",
       [arguments](const std::string& text) {
         arguments->isNativeCpu = parseChoice(text, {"portable", "native"}) == 1;
       }},
      {"--emit", "llvm|asm|object|ir", "Write the generated code in this form, and link nothing",
       [arguments](const std::string& text) {
         const auto choice = parseChoice(text, {"llvm", "asm", "object", "ir"});
         arguments->emitsIr = text == "ir";
         if (!arguments->emitsIr) arguments->emitKind = static_cast<backend::EmitKind>(choice);
       }},
      makeFlag("--mpi", "Write a verifier that shares its search among the ranks of `mpirun` or `srun`",
               arguments->mpi),
      {"--linker", "PROGRAM", "The C++ compiler that links the verifier (default c++; with --mpi, mpicxx)",
       [arguments](const std::string& text) { arguments->linker = text; }},
  };
  return {.name = "build",
          .summary = "Compile a specification to a standalone verifier",
          .details = R"(The verifier is a static executable. It takes the options of `check` and gives the
same report, but -D and --bound are fixed when it is built.

Examples:
  protoreach build window.proto -D N=4 -o verifier && ./verifier --all
  protoreach build window.proto --mpi -o verifier && mpirun -n 4 ./verifier
  protoreach build window.proto --cpu native --emit asm)",
          .options = arguments->specification.createOptions() + options,
          .run = [arguments] { return runBuild(*arguments); }};
}

}  // namespace protoreach
