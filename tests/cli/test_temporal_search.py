"""The search for temporal properties on graphs that need threads, reductions or limits."""

from tests.cli.harness import CASES, HUGE_SPEC, CliTest

# Four independent counters: 160,000 states in levels of several thousand.
GRID = """protocol Grid
entity Counter[0..3] { var n: 0..19  final state Run { tau { n = (n + 1) % 20 } } }
temporal Returns for i in 0..3: Counter[i].n == 19 leadsto Counter[i].n == 0
"""
FAR_CYCLE = """temporal Rests: eventually always (exists i in 0..3: Counter[i].n < 19)
"""

WORKERS = """protocol Workers
const N = 12
type Id = symmetric N
entity Worker[Id] { final state Idle { tau -> Busy }  state Busy { tau -> Done }  state Done { tau -> Idle } }
temporal Finishes for i in Id: Worker[i] is Busy leadsto Worker[i] is Done
"""

PIPELINES = """protocol Pipelines
message item
channel Source -> Sink: item with capacity 3
entity Source[0..11] { var sent: 0..3  final state Run { !item to Sink[self] when sent < 3 { sent = sent + 1 } } }
entity Sink[0..11] { var count: 0..3  final state Run { ?item from Source[self] { count = count + 1 } } }
temporal Arrives: Source[0].sent == 1 leadsto Sink[0].count == 3
"""


class TemporalSearchTest(CliTest):
    def check_temporal(self, status, text, *options):
        return self.run_json(status, "check", self.write_file(text), "--only", "temporal", *options)

    def test_result_and_lasso_are_the_same_on_any_number_of_threads(self):
        single, parallel = (
            self.check_temporal(1, GRID + FAR_CYCLE, "--all", "--no-reduce", "--threads", count) for count in (1, 4)
        )
        self.assertEqual([item["result"] for item in single["properties"]], ["holds", "violated"])
        self.assertEqual(single["temporal"]["states"], 20**4)
        for key in ("properties", "violations", "counts"):
            self.assertEqual(parallel[key], single[key])
        for key in ("states", "transitions"):
            self.assertEqual(parallel["temporal"][key], single["temporal"][key])

    def test_violation_near_the_initial_state_ends_a_vast_search(self):
        text = HUGE_SPEC + "fairness none\nentity Idler { final state Run { tau {} } }\n"
        report = self.run_json(1, "check", self.write_file(text + "temporal Counts: eventually Counter[0].n == 5\n"))
        self.assertEqual(report["counts"], {"temporal": 1})
        self.assertEqual([len(report["violations"][0][key]) for key in ("trace", "cycle")], [0, 1])

    def test_safety_violation_ends_a_vast_search(self):
        text = HUGE_SPEC + "invariant Low: Counter[0].n < 3\ntemporal Counts: eventually Counter[0].n == 5\n"
        self.assertEqual(self.run_json(1, "check", self.write_file(text))["counts"], {"invariant": 1})

    def test_limit_leaves_the_property_undecided(self):
        text = HUGE_SPEC + "temporal Wraps for i in 0..3: always eventually Counter[i].n == 0\n"
        for limit in (["--time", "0.5"], ["--memory", "120M"]):
            with self.subTest(limit=limit):
                report = self.check_temporal(3, text, *limit)
                self.assertEqual(report["properties"][-1]["result"], "undecided")

    def test_symmetry_stays_on_for_a_property_of_one_instance(self):
        temporal = self.check_temporal(0, WORKERS)["temporal"]
        self.assertIn("symmetry", temporal["reductions"])
        # The graph of the unreduced attempt is the largest, and the full one has 3^12 states.
        self.assertLess(temporal["states"], 3**12 / 5)

    def test_lasso_of_a_quotient_replays(self):
        spec = self.write_file(WORKERS + "temporal Rests for i in Id: eventually always Worker[i] is Idle\n")
        output = self.run_cli(1, "check", spec, "--reduce", "always", "--json").stdout
        self.run_cli(1, "replay", spec, self.write_file(output, "trace.json"))

    def test_partial_order_stays_on(self):
        temporal = self.check_temporal(0, PIPELINES, "--reduce", "always")["temporal"]
        self.assertIn("partial-order", temporal["reductions"])
        self.assertLess(temporal["states"], 1000)

    def test_report_says_which_reduction_is_off(self):
        for name, phrase in (
            ("temporal-reordered-strong", "partial-order reduction is off for `Leaves`: its result depends on"),
            ("duelling-leaders", "symmetry reduction is off for `Stable`"),
        ):
            with self.subTest(name=name):
                output = self.run_cli(1, "check", CASES / f"{name}.proto", "--all", "--reduce", "always").stdout
                self.assert_contains(" ".join(output.split()), phrase)

    def test_property_is_checked_again_with_a_finished_checkpoint(self):
        for _ in range(2):
            report = self.run_json(1, "check", CASES / "lock-weak.proto", "--all", "--checkpoint", "saved")
            self.assertEqual(report["counts"], {"temporal": 2})
            self.assert_contains(" ".join(report["temporal"]["notes"]), "not saved in the checkpoint")

    def test_stable_value_among_forty(self):
        text = "protocol Settles\nentity A { var n: 0..39  final state Run { tau when n < LAST { n = n + 1 } %s } }\n"
        text += "const LAST = 39\ntemporal Stable: exists i in 0..LAST: eventually always A.n == i\n"
        self.check_temporal(0, text % "")
        self.check_temporal(1, text % "tau when n == LAST { n = 0 }")

    def test_formula_beyond_the_size_limit_is_refused(self):
        for formula, phrase in (
            ("exists i in 0..99: eventually always Counter[0].n == i", "for `Large` has more than 64 atoms"),
            ("Counter[0].n == 1 leadsto Counter[0].n == 2 within 1000000", "more than 65,000 ticks"),
        ):
            with self.subTest(formula=formula):
                result = self.run_cli(2, "check", self.write_file(f"{HUGE_SPEC}temporal Large: {formula}\n"))
                self.assert_contains(result.stdout + result.stderr, "too-large-formula", phrase)
