"""Removes each soundness condition of the reductions in turn, and shows that `compare_reductions` notices.

It edits the checkout for the time of one build, in which every condition gets a switch, and then restores it.
Usage: python3 tests/reduction_soundness/mutants.py BUILD_DIRECTORY LAST_SEED [NAME...]
"""

import os
import pathlib
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]
SWITCH = """#include <cstdlib>
#define MUTANT(number, sound, unsound) ([] { static const bool on = std::getenv("MUTANT" #number); return on; }() \\
  ? static_cast<std::remove_cvref_t<decltype(sound)>>(unsound) : (sound))
"""

# By file: a name, the code with the condition between « and », and what takes its place.
MUTANTS = {
    "compiler/analysis/stubborn_sets/conflicts.cpp": [
        ("watching-flushers", "Inspect: return «flushers»;", "InstanceSet()"),
        ("awaited-writers", "Await: return «writers»;", "InstanceSet()"),
        ("taking-droppers", "return «dropsWhenFull» ?", "false"),
        ("shared-writers", "Enqueue: return computeUnion(«writers»,", "InstanceSet()"),
        ("sending-flushers", "Enqueue: return computeUnion(writers, «flushers»);", "InstanceSet()"),
        ("full-queue", "DropOnFull: return «reader»;", "InstanceSet()"),
        ("flushed-users", "return «computeUnion(computeUnion(reader, writers), flushers)»;", "InstanceSet()"),
        ("service-users", "return «serviceCallers_.at(access.resource)»;", "InstanceSet()"),
    ],
    "compiler/analysis/stubborn_sets/future_sends.cpp": [
        ("later-states", "states |= «predecessors[middle]»;", "0"),
        ("frozen-variables", "assigningStates[variable] |= «states»;", "0"),
    ],
    "compiler/analysis/stubborn_sets/pinned_predicates.cpp": [
        ("pinned-by-flushed-queue", "if («!conflicts.hasFlusher(queue)»)", "true"),
        ("pinned-by-other-queue", "&& «reader->second == instance_»)", "true"),
    ],
    "compiler/analysis/stubborn_sets/partial_order.cpp": [
        ("loss-before-wait", "if («channel.capacity && !channel.dropping»)", "false"),
        ("loss-before-flush", "if («conflicts.hasFlusher(queue.id)»)", "false"),
        ("loss-of-head", "«channel.ordering == model::Ordering::Fifo» ?", "false"),
        ("loss-behind-deferred", "return «!state.deferred.empty()»;", "false"),
    ],
    "runtime/reduction/deferred_loss.cpp": [
        ("loss-in-property", "(«tables->queueReadingChecks» &", "0"),
        ("loss-before-late-timeout", "needsReception = «hasLateTimeouts(modelInfo)»;", "false"),
        ("loss-beside-cycle", "= «checks.hasLivenessChecks()»;", "false"),
        ("loss-before-drop", "«finding.kind == FindingKind::Dropped» ||", "false"),
        ("loss-before-cut", "«finding.kind == FindingKind::Bound» ||", "false"),
        ("loss-of-key", "if («label.queue && isLossy[*label.queue]») {", "label.kind == StepKind::Loss"),
    ],
    "runtime/reduction/stubborn_sets.cpp": [
        ("instances-in-two-blocks", "if («added != 0») block =", "false"),
    ],
    "compiler/analysis/live_variables/dead_senders.cpp": [
        ("sender-read-by-flush", "|| «flushedChannels.contains(&channel)»)", "false"),
        ("sender-read-after-corruption", "if («channel.corrupting» &&", "false"),
        ("sender-read-by-entity", "return «channel.senders.size() > 1» ||", "false"),
        ("sender-read-by-binding", "|| «receive->fromIndex.boundLocal»;", "std::nullopt"),
    ],
    "compiler/analysis/symmetry/clearing_plan.cpp": [
        ("sender-of-other-message", "0, «areAllSendersDead» ?", "true"),
    ],
    "compiler/lowering/transitions/receptions.cpp": [
        ("deferred-entries", "isOccupied(position) && «!isDeferred»", "true"),
        ("ignored-entries", "«std::ranges::any_of(machine_.states[id].ignored, isCarried)»", "false"),
        ("failing-patterns", "«pattern.expected.has_value()»", "false"),
        ("unspecified-entries", "if («defersAll(state)») inspect", "!machine_.states[state].deferred.empty()"),
        ("passing-guards", "canReact || «getReceiveCondition(transition, true)»", "false"),
        ("failing-guards", "receives || «!state.notAborted» ||", "false"),
    ],
    "compiler/lowering/transitions/transition_lowering.cpp": [
        ("regular-pivot", "«attributes.isRegular.isTrue()» &&", "true"),
        ("urgent-pivot", "«!context_->hasLateTimeouts»", "true"),
    ],
    "compiler/analysis/stubborn_sets/visibility.cpp": [
        ("visible-queues", "checks | «sharedReaders_[update.variable]»", "0"),
        ("visible-fall", "!*after, «positive», 0)", "0"),
        ("visible-rise", "*after, «negative», 0)", "0"),
        ("visible-change", "0, «positive | negative»)", "0"),
    ],
    "compiler/lowering/properties/checks.cpp": [
        ("sought-failure", "(«abort.condition», Check::RuntimeError)", "false"),
        ("sought-invariant", "(«isFalsified», Check::Invariant)", "false"),
        ("sought-reachable", "(«isEvaluable && value», Check::Reachable)", "false"),
        ("sought-progress", "(«!isFalsified», Check::Progress)", "false"),
        ("shared-goals", "«lowering.isSymmetric(binder.local)»", "false"),
    ],
    "compiler/analysis/live_variables/live_variables.cpp": [
        ("read-by-guards", "if («transition.guard»)", "std::nullopt"),
        ("read-by-patterns", "if («pattern.expected»)", "std::nullopt"),
        ("read-by-peers", "if («peer.index»)", "std::nullopt"),
        ("read-by-properties", "property : «model_.properties»)", "std::vector<model::Property>()"),
        ("kept-on-one-branch", "«other» && id", "std::nullopt"),
    ],
    "compiler/analysis/live_variables/abstract_evaluator.cpp": [
        ("read-by-type-checks", "if («!isAlwaysInRange(result, *expr.type, type)»)", "false"),
        ("read-by-arithmetic", "if («!fails.isFalse()»)", "false"),
    ],
    "compiler/analysis/symmetry/canonicalization_plan.cpp": [
        ("permuted-senders", "if («!queue.sender» && std", "false"),
        ("permuted-fields", "return «slots_.containsPermutedType(*field.type)»;", "false"),
        ("sorted-multisets", "if («needsSorting» && content", "false"),
    ],
    "compiler/analysis/ranking_function.cpp": [("symmetric-weights", "return «symmetric» ?", "false")],
    "runtime/reduction/reduced_model.cpp": [
        ("cycle-proviso", "«mode == Mode::Exact») proviso_", "false"),
        ("kept-weight-flags", "if («updatesWeightFlags_»)", "false"),
    ],
    "runtime/bfs/search_plan.cpp": [("no-sleep-sets", "= «keepsAllSteps» &&", "true")],
    "runtime/liveness/scc_candidate_filter.cpp": [
        ("flags-in-walks", "«!model.getModelInfo().reductions.symmetry»", "true"),
    ],
    "runtime/liveness/bottom_scc_finder.cpp": [
        ("flags-in-sccs", "«!model.getModelInfo().reductions.symmetry»", "true"),
    ],
}


def add_switches(path: pathlib.Path, mutants: list[tuple[str, str, str]], names: list[str]) -> None:
    text = path.read_text()
    edits = []
    for name, code, unsound in mutants:
        before, rest = code.split("«")
        sound, after = rest.split("»")
        if text.count(before + sound + after) != 1:
            sys.exit(f"{path} does not have the code of {name} exactly once")
        edits.append((text.index(before + sound + after) + len(before), sound, unsound, len(names)))
        names.append(name)
    for start, sound, unsound, number in sorted(edits, reverse=True):
        text = f"{text[:start]}MUTANT({number}, ({sound}), {unsound}){text[start + len(sound):]}"
    path.write_text(SWITCH + text)


def build_mutants(build: str, mutants_by_file: dict[str, list[tuple[str, str, str]]], target: str) -> list[str]:
    originals = {ROOT / name: (ROOT / name).read_text() for name in mutants_by_file}
    names: list[str] = []
    try:
        for name, mutants in mutants_by_file.items():
            add_switches(ROOT / name, mutants, names)
        subprocess.run(["cmake", "--build", build, "--target", target], check=True)
    finally:
        for path, text in originals.items():
            path.write_text(text)
    return names


def main() -> int:
    build, last_seed, *wanted = sys.argv[1:]
    survivors = 0
    for number, name in enumerate(build_mutants(build, MUTANTS, "compare_reductions")):
        if wanted and name not in wanted:
            continue
        run = subprocess.run(
            [f"{build}/tests/compare_reductions", "0", last_seed],
            env={**os.environ, f"MUTANT{number}": "1"},
            capture_output=True,
            text=True,
        )
        failures = [line[3:] for line in run.stdout.splitlines() if line.startswith(("// seed", "// case"))]
        survivors += run.returncode == 0
        print(f"{name:30}", "SURVIVES" if run.returncode == 0 else (failures or [run.stderr.strip()])[0], flush=True)
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
