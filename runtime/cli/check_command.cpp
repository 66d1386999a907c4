#include "runtime/cli/check_command.h"

#include "runtime/cli/supervision/supervised_run.h"

namespace protoreach {

void runCheckCommand(const CheckRequest& request, SearchSettings& settings, ReportWriter& writer) {
  if (const auto& path = settings.getCheckpointPath()) {
    for (const std::string& file : {*path, *path + "/checkpoint"}) writer.protectPath(file, "the checkpoint");
  }
  SupervisedRun run(writer, request.specificationPath, settings.getSearchOptions(request.cluster), Method::Search);
  run.runAndExit([&] {
    const ModelInfo specification = request.loadSpecification();
    run.setSpecification(specification);
    CheckpointIdentity identity = request.checkpointIdentity;
    identity["--bound"] = request.fixedBound ? std::to_string(*request.fixedBound) : "not given";
    const SearchOptions options = settings.prepareSearch(specification, std::move(identity), request.cluster);
    return request.verify(run.beginSearch(options), settings.getBoundOptions(request.fixedBound.has_value()));
  });
}

}  // namespace protoreach
