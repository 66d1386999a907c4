#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'END'
usage: ./setup.sh [COMMAND]

Each command first installs the Debian packages that it lacks. GCC 16 and CMake 4.4 have to be on the PATH, and
Node.js 26 for `test` and `editors`.

  (none)              build build/bin/protoreach and check an example
  test                formatting, linters, a build with warnings as errors, and every test
  sanitize            all but the longest tests under AddressSanitizer and UndefinedBehaviorSanitizer
  tidy [TARGET]       clang-tidy alone, on everything or on one CMake target such as protoreach_sema
  editors             build, then lint and test what is in editors/, and write editors/vscode/protoreach.vsix; then
                      test that package in code-server, which is taken from the PATH or installed with micromamba
  package             build the Debian package, then install and run it in a plain Debian 12 root under $TMPDIR
  fuzz TARGET [S]     fuzz one reader for S seconds (default: 1200); tests/fuzz/corpus has a directory for each target
  benchmark [...]     build, then compare with SPIN and Rumur; `benchmark --help` lists the options
  benchmark-commands  build, then time every command and every refusal
  benchmark-lsp       build, then measure the language server
END
}

build_packages=(
  antlr4
  graphviz
  libantlr4-runtime-dev
  libc6-dev
  libcereal-dev
  libcli11-dev
  libfmt-dev
  libgmock-dev
  libgtest-dev
  liburiparser-dev
  libutf8proc-dev
  libxxhash-dev
  libzstd-dev
  llvm-22-dev
  make
  ninja-build
  nlohmann-json3-dev
  uuid-dev
  zlib1g-dev
)
test_packages=(
  chromium
  clang-format-22
  clang-tidy-22
  dpkg-dev
  file
  fish
  flake8
  git
  libmpich-dev
  man-db
  mpich
  mypy
  python3
  rumur
  spin
  zsh
)

sanitizer_packages=(clang-22 libclang-rt-22-dev lld-22)

editor_packages=(neovim vim)

sources=(compiler runtime tests)
jobs=$(nproc)

install_missing() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "setup.sh needs Debian's apt-get. Install the equivalents of these and build with CMake: ${missing[*]}" >&2
    exit 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

build_program() {
  # CMake cannot switch a configured build tree to Ninja.
  [[ ! -e build/Makefile ]] || rm -f build/Makefile build/CMakeCache.txt
  cmake --preset release
  cmake --build --preset release --parallel "$jobs" --target protoreach
}

# The example has a deadlock, so the right exit status is 1.
check_example() {
  local status=0
  "$1" check examples/collision.proto || status=$?
  if ((status != 1)); then
    echo "expected the deadlock in examples/collision.proto, but the exit status is $status" >&2
    exit 1
  fi
  echo "$1 works: it found the deadlock in examples/collision.proto."
}

lint() {
  find "${sources[@]}" \( -name '*.h' -o -name '*.cpp' \) -exec clang-format-22 --dry-run --Werror {} +
  find "${sources[@]}" -name '*.py' -exec flake8 {} +
  find "${sources[@]}" -name '*.py' ! -name 'test_*' -exec mypy {} +
}

test_threads() {
  cmake --preset tsan >/dev/null
  cmake --build --preset tsan --parallel "$jobs" --target search_test
  # ThreadSanitizer cannot start under the address randomisation of some kernels.
  # Nor does it follow mremap, so ranks that share a process seem to race for addresses that change hands.
  setarch -R ctest --preset tsan --parallel "$jobs" --tests-regex 'Thread|AfterGrow|Concurrent|Limit' --exclude-regex Ranks
}

# Without the tests of many seeds or many states, which take twenty times as long here.
test_sanitized() {
  local slow='^(Proofs|Differential|Generator|RandomReductions|Ranks|FormatProperty)[.]|RandomSpecifications'
  slow+='|HoldsInTheReference|WideStates|BeyondRetainedLevels|tcp_3|counters_leave_states|deep_queue|long_cycle|Unlabelled'
  slow+='|scout_keeps|every_trace|HasTheExpectedVerdict|ResumesWithinALevel|CountsPartitions|thin_graph|cli[.]consumer_limits'
  cmake --preset asan >/dev/null
  cmake --build --preset asan --parallel "$jobs"
  ctest --preset asan --parallel "$jobs" --exclude-regex "$slow"
}

# Takes the program, by its path from here.
test_editors() (
  export PROTOREACH=$PWD/$1
  vim -es -u NONE -i NONE -S tests/editors/plugin.vim </dev/null
  nvim --headless -u NONE -i NONE -S tests/editors/plugin.vim </dev/null
  cd editors/vscode
  npm ci
  npm run lint
  npm test
  npm run package
)

# Runs the extension that test_editors has packaged. Takes the program, by its path from here.
test_extension_in_browser() (
  export PROTOREACH=$PWD/$1 CODE_SERVER
  local prefix=$PWD/build/code-server
  CODE_SERVER=$(command -v code-server || echo "$prefix/bin/code-server")
  if [[ ! -x $CODE_SERVER ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "editors/vscode/protoreach.vsix is built, but its browser test needs code-server on the PATH," \
        "or micromamba to install code-server from conda-forge." >&2
      exit 1
    fi
    micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge code-server
  fi
  cd editors/vscode
  npm run test:browser
)

# Takes a pattern for the files of compile_commands.json.
tidy() {
  run-clang-tidy-22 -quiet -p build-ci -j "$jobs" "$1"
}

case ${1:-} in
  '')
    install_missing "${build_packages[@]}"
    build_program
    check_example build/bin/protoreach
    ;;
  test)
    install_missing "${build_packages[@]}" "${test_packages[@]}" "${sanitizer_packages[@]}" "${editor_packages[@]}"
    lint
    cmake --preset ci
    cmake --build --preset ci --parallel "$jobs"
    check_example build-ci/bin/protoreach
    ctest --preset ci --parallel "$jobs"
    test_threads
    test_editors build-ci/bin/protoreach
    tidy .
    ;;
  sanitize)
    install_missing "${build_packages[@]}" "${test_packages[@]}" "${sanitizer_packages[@]}"
    test_sanitized
    ;;
  editors)
    install_missing "${build_packages[@]}" "${editor_packages[@]}" chromium
    build_program
    test_editors build/bin/protoreach
    test_extension_in_browser build/bin/protoreach
    ;;
  tidy)
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    cmake --preset ci >/dev/null
    # Generates the headers that the target includes, and compiles nothing.
    cmake --build --preset ci --target "cmake_object_order_depends_target_${2:-protoreach}"
    tidy "${2:+/$2[.]dir/}"
    ;;
  package)
    install_missing "${build_packages[@]}" debootstrap dpkg-dev file
    build_program
    cpack --config build/CPackConfig.cmake -G DEB -B build/package
    tests/standalone/try_package.sh build/package/*.deb
    ;;
  fuzz)
    install_missing "${build_packages[@]}" "${sanitizer_packages[@]}" python3
    cmake --preset fuzz
    cmake --build --preset fuzz --parallel "$jobs"
    tests/fuzz/run.sh "${@:2}"
    ;;
  benchmark)
    install_missing "${build_packages[@]}" libmpich-dev mpich python3 rumur spin
    build_program >&2
    python3 -m tests.benchmark "${@:2}"
    ;;
  benchmark-commands | benchmark-lsp)
    install_missing "${build_packages[@]}" python3
    build_program >&2
    python3 -m "tests.benchmark.${1#benchmark-}" "${@:2}"
    ;;
  -h | --help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
