"""Removes each soundness condition of the reductions for temporal properties in turn, and shows that its case notices.

The case of the mutant NAME is tests/cases/temporal-NAME.proto, without a suffix after a colon. A mutant is
detected if a reduced search misses the case's count of violations, which the reference interpreter confirms.
Usage: python3 -m tests.reduction_soundness.temporal_mutants BUILD_DIRECTORY
"""

import json
import os
import subprocess
import sys

from tests.reduction_soundness.mutants import ROOT, build_mutants

# In the format of `mutants.MUTANTS`.
MUTANTS = {
    "compiler/analysis/live_variables/live_variables.cpp": [
        ("live-atoms:state", "for (const model::Property& atom : «lowering::listStateAtoms(model_)»)", "0"),
        ("live-atoms:event", "if («formula.arguments[index].has_value()»)", "false"),
        ("live-fields", "if («observesTemporal») markTemporal", "false"),
    ],
    "compiler/analysis/live_variables/dead_senders.cpp": [
        ("live-senders", "if («lowered.module.metadata.temporal») return", "nullptr"),
    ],
    "compiler/lowering/properties/temporal_independence.cpp": [
        ("counted-messages", "«computePropertyReadSet(model, atom).readsQueues»", "false"),
        ("visible-atoms:analysis", "«inSource.substitute(atoms_[atom]) == inSource.substitute(after)»", "true"),
    ],
    "compiler/lowering/properties/temporal_properties.cpp": [
        ("fixed-values", "*context_.model.locals[local].type, «value»);", "-1"),
        ("stutter-invariance", "«pool.isStutterInvariant(negation)»", "true"),
    ],
    "compiler/lowering/properties/temporal_steps.cpp": [
        ("permuted-instances", "*instance.machine->index, «instance.index»);", "-1"),
        ("permuted-choices", "locals[binder.local].type, «choice->value»);", "-1"),
        ("permuted-fields", "const model::Field& field : «context_.model.messages[message].fields»)", "0"),
        ("permuted-senders", "if («queue.sender») fixInstance", "std::nullopt"),
        ("relative-choices", "internOperand(«choice->value», Validity", "choice->value.getMin()"),
    ],
    "runtime/temporal/graph/ample_selector.cpp": [
        ("visible-atoms", "«atoms.contains({false, atom})»", "false"),
        ("visible-events", "«atoms.contains({true, cause.atom})»", "false"),
        ("visible-closure", "if («(roles & visibleStep) != 0» ||", "false"),
        ("fair-key", "&& «isFair»)", "true"),
        ("regular-key", "if («step.isKeyCandidate» &&", "true"),
    ],
    "runtime/temporal/graph/batch_expander.cpp": [
        ("cycle-proviso", "«selector_->needsCycleProviso()»", "false"),
    ],
    "runtime/temporal/product/fairness_table.cpp": [
        ("permuted-instances:quotient", "!«isFixedBy(pattern, *scope.fixedCounts)»", "true"),
        ("reordered-strong", "else if (!«scope.isReordered» ||", "false"),
        ("reordered-weak", "if («scope.isReordered» && !takesInstance)", "false"),
    ],
    "runtime/temporal/run_finder.cpp": [
        ("confirmed-orbits", "roots, query, getFairnessTable(query, «false»)", "true"),
    ],
}


def has_mismatch(build: str, name: str, switches: dict[str, str]) -> bool:
    case = ROOT / "tests" / "cases" / f"temporal-{name.split(':')[0]}.proto"
    expected = json.loads(case.read_text().splitlines()[0].removeprefix("// expect:"))
    command = [f"{build}/bin/protoreach", "check", str(case), "--all", "--reduce", "always", "--json"]
    run = subprocess.run(command, env={**os.environ, **switches}, capture_output=True, text=True)
    report = json.loads(run.stdout or "{}")
    return bool(report.get("counts", {}).get("temporal") != expected["counts"].get("temporal"))


def main() -> int:
    [build] = sys.argv[1:]
    failure_count = 0
    for number, name in enumerate(build_mutants(build, MUTANTS, "protoreach")):
        if has_mismatch(build, name, {}):
            result = "FAILS WITHOUT THE MUTANT"
        else:
            result = "detected" if has_mismatch(build, name, {f"MUTANT{number}": "1"}) else "SURVIVES"
        failure_count += result != "detected"
        print(f"{name:30} {result}", flush=True)
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
