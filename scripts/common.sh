# Sourced by the scripts beside it: installing packages, building and testing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Lets ccache keep what is compiled against a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# A script may change these before it builds.
build_dir=build
compile_flags="-O2 -DNDEBUG"
link_flags=
cmake_options=()

# install_packages NAME...: installs those of the Debian packages that are missing.
install_packages() {
  local missing=() as_root=() name
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "error: this script installs Debian packages, but there is no apt-get." \
      "Install the like of these and run cmake yourself: ${missing[*]}" >&2
    return 1
  fi
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "error: there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

install_toolchain() {
  install_packages clang-22 lld-22 llvm-22-dev llvm-22-tools libmlir-22-dev mlir-22-tools \
    libzstd-dev zlib1g-dev libgtest-dev libgmock-dev cmake ninja-build ccache python3 xz-utils
}

# Makes the build's venv. Where that exists, CMake builds and tests the Python module too.
prepare_python() {
  install_packages python3-dev python3-venv binutils
  [[ ! -x $build_dir/venv/bin/pytest ]] || return 0
  /usr/bin/python3 -m venv "$build_dir/venv"
  "$build_dir/venv/bin/pip" install --quiet --disable-pip-version-check \
    nanobind==3.1.0 numpy==2.4.6 pytest==9.2.0
}

# build [TARGET...]: with none, everything. A build that exists keeps its settings.
build() {
  install_toolchain
  if [[ ! -f $build_dir/build.ninja ]]; then
    cmake -S . -B "$build_dir" -G Ninja "${cmake_options[@]}" \
      -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
      -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="$compile_flags" \
      -DCMAKE_{EXE,MODULE,SHARED}_LINKER_FLAGS="-fuse-ld=lld-22${link_flags:+ $link_flags}"
  fi
  cmake --build "$build_dir" --parallel "$(nproc)" --target "${@:-all}"
}

# run_tests [CTEST OPTION...]
run_tests() {
  ctest --test-dir "$build_dir" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
}
