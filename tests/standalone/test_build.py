"""`protoreach build`, and the differences between a standalone verifier and `check`."""

import os
import platform
import shlex
import shutil
from pathlib import Path

from tests.cli.harness import COLLISION, HUGE_SPEC, PROGRAM
from tests.standalone.harness import LATE_BURST, StandaloneTest, parse_long_options


class Verifier(StandaloneTest):
    def test_runs_in_an_empty_chroot_without_its_source(self) -> None:
        spec = self.write_file(COLLISION.read_text())
        self.run_cli(0, "build", spec, "-o", "verifier")
        spec.unlink()
        self.assertEqual(os.listdir(self.directory), ["verifier"])
        self.assertLess((self.directory / "verifier").stat().st_size, 6_000_000)
        chroot = [*self.get_unshare_prefix(), f"--root={self.directory}"]
        result = self.run_command(1, *chroot, "/verifier", "--threads", 2, "--html", "/r.html")
        self.assert_contains(result.stdout, "deadlock", "spec.proto:", "| ")
        self.assertIn("deadlock", (self.directory / "r.html").read_text(encoding="utf-8"))

    def test_names_what_it_was_built_from_and_how_to_rebuild(self) -> None:
        self.write_file(LATE_BURST, "it's late.proto")
        self.run_cli(0, "build", "it's late.proto", "-D", "LIMIT=3", "-o", "verifier")
        version = self.run_command(0, "./verifier", "--version").stdout
        self.assert_contains(version, "LateBurst", "it's late.proto", "LIMIT = 3")
        self.assertIn(self.run_cli(0, "--version").stdout.strip(), version)
        self.run_command(0, "./verifier", "--bound", 8, "--only", "invariant")
        self.assert_contains(self.run_command(2, "./verifier", "-D", "LIMIT=4").stderr, "fixed", "-D LIMIT=4 -o")
        rebuild_command = self.run_command(2, "./verifier", "--bound", 2).stderr.partition("rebuild: protoreach ")[2]
        self.run_cli(0, *shlex.split(rebuild_command))
        self.assert_contains(self.run_command(0, "./verifier", "--version").stdout, "LIMIT = 3")
        self.run_command(3, "./verifier", "--bound", 2, "--only", "invariant", "--no-reduce")
        self.assert_contains(self.run_command(2, "./verifier", "-D", "LIMIT=4").stderr, "-D LIMIT=4 --bound 2")

    def test_accepts_an_irrelevant_bound_and_respects_the_time_limit(self) -> None:
        self.run_cli(0, "build", self.write_file(HUGE_SPEC), "-o", "verifier")
        self.assert_contains(self.run_command(3, "./verifier", "--bound", 3, "--time", 0.05).stdout, "time ran out")

    def test_has_every_option_of_check(self) -> None:
        self.run_cli(0, "build", COLLISION, "-o", "verifier")
        actual = parse_long_options(self.run_command(0, "./verifier", "--help").stdout)
        expected = [*parse_long_options(self.run_cli(0, "check", "--help").stdout), "--version"]
        # A configuration selects constants, which `build` fixes.
        self.assertCountEqual([*actual, "--configuration"], expected)

    def test_native_verifier_rejects_an_older_instruction_set(self) -> None:
        if " avx2 " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("the processor has no AVX2, so a native verifier uses the baseline instruction set")
        self.run_cli(0, "build", COLLISION, "--cpu", "native", "-o", "verifier")
        self.run_command(1, "./verifier")
        self.assert_contains(self.run_command(2, "./verifier", PROTOREACH_CODE="scalar").stderr, "--cpu native")


class Build(StandaloneTest):
    def test_shows_the_generated_code_without_a_linker(self) -> None:
        llvm = self.run_cli(0, "build", COLLISION, "--emit", "llvm", PATH="").stdout
        self.assert_contains(llvm, "define void @expand_scalar_0(", "@protoreachCode")
        assembly = self.run_cli(0, "build", COLLISION, "--emit", "asm", PATH="").stdout
        self.assert_contains(
            assembly, "expand_scalar_0:", *(["%ymm", "%zmm"] if platform.machine() == "x86_64" else [])
        )
        self.assert_contains(self.run_cli(0, "build", COLLISION, "--emit", "ir", PATH="").stdout, "transition #[0]")
        self.run_cli(0, "build", COLLISION, "--emit", "object", "-o", "code.o", PATH="")
        archives = Path(PROGRAM).resolve().parents[1] / "lib/protoreach"
        self.run_command(
            0,
            "c++",
            "-static",
            "-pthread",
            "code.o",
            f"-L{archives}",
            "-lprotoreach_runtime",
            "-lprotoreach_fmt",
            "-lutf8proc",
        )
        self.run_command(1, "./a.out")

    def test_accepts_paths_with_shell_metacharacters(self) -> None:
        directory = self.directory / "a \"b\" 'c' $(touch d) %s"
        directory.mkdir()
        shutil.copy(COLLISION, directory / "-e f.proto")
        self.run_cli(0, "build", directory / "-e f.proto", "-o", directory / "@g; h", TMPDIR=str(directory))
        self.assert_contains(self.run_command(1, directory / "@g; h").stdout, "-e f.proto")
        self.assertEqual(os.listdir(self.directory), [directory.name])
        self.assertEqual(sorted(os.listdir(directory)), ["-e f.proto", "@g; h"])

    def test_is_reproducible(self) -> None:
        for name in ("first", "second"):
            self.run_cli(0, "build", COLLISION, "-o", name)
        self.assertTrue((self.directory / "first").read_bytes() == (self.directory / "second").read_bytes())

    def test_failure_prints_a_hint_and_keeps_the_old_file(self) -> None:
        script = '#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\necho half >"$2"\necho no libc\nexit 1'
        linker = self.write_file(script, "ld")
        linker.chmod(0o755)
        old = self.write_file("old", "verifier")
        invalid_spec = self.write_file("protocol")
        failures: list[tuple[list[object], dict[str, str], list[str]]] = [
            ([COLLISION], {"PATH": "/nowhere"}, ["cannot find `c++`", "install GCC 16"]),
            ([COLLISION, "--linker", "./absent"], {}, ["cannot find `./absent`", "--linker"]),
            ([COLLISION, "--linker", linker], {"TMPDIR": str(self.directory)}, ["no libc", "static libraries"]),
            ([COLLISION], {"TMPDIR": "/nowhere"}, ["/nowhere", "TMPDIR"]),
            ([invalid_spec], {}, ["spec.proto:1"]),
        ]
        for arguments, environment, phrases in failures:
            with self.subTest(phrases[0]):
                result = self.run_command(2, PROGRAM, "build", *arguments, "-o", old, **environment)
                self.assert_contains(result.stderr, *phrases)
                self.assertEqual(old.read_text(), "old")
                self.assertEqual(sorted(os.listdir(self.directory)), ["ld", "spec.proto", "verifier"])

    def test_partial_write_keeps_the_old_file(self) -> None:
        old = self.write_file("old", "code.s")
        limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", PROGRAM]
        self.assert_contains(
            self.run_command(2, *limited, "build", COLLISION, "--emit", "asm", "-o", old).stderr, "has free space"
        )
        self.assertEqual((old.read_text(), os.listdir(self.directory)), ("old", ["code.s"]))

    def test_rejects_an_invalid_output_path(self) -> None:
        spec = self.write_file(COLLISION.read_text())
        self.assert_contains(self.run_cli(2, "build", spec).stderr, "-o FILE")
        self.assert_contains(
            self.run_cli(2, "build", spec, "-o", "absent/verifier").stderr, "No such file", "give `-o`"
        )
        self.assert_contains(self.run_cli(2, "build", spec, "-o", ".").stderr, "Is a directory")
        self.assert_contains(self.run_cli(2, "build", spec, "-o", "./spec.proto").stderr, "destroy the specification")
        self.assertEqual((spec.read_text(), os.listdir(self.directory)), (COLLISION.read_text(), ["spec.proto"]))

    def test_replaces_a_file_that_was_not_executable(self) -> None:
        self.run_cli(0, "build", COLLISION, "-o", self.write_file("old", "verifier"))
        self.run_command(1, "./verifier")
