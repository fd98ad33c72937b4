# shellcheck shell=bash disable=SC2154 # ./dev sets the variables.
# Writes the packages to dist/.

dist=$root/dist
version=$(sed -n 's/^project(cuda-doctor VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")

# The licences are those of the very packages that the build takes its headers from.
write_notices() {
  need_build_packages
  local package
  cat "$root/NOTICES.md"
  for package in libcli11-dev libfmt-dev nlohmann-json3-dev rapidjson-dev libtomlplusplus-dev \
    zlib1g-dev libarchive-dev liblzma-dev libzstd-dev libbz2-dev libyaml-dev mingw-w64-common; do
    [[ -f /usr/share/doc/$package/copyright ]] || continue
    printf '\n## %s\n\n' "$package"
    sed 's/^/    /' "/usr/share/doc/$package/copyright"
  done
}

# pack BUILD_FOLDER GENERATORS
pack() {
  write_notices >"$dist/NOTICES.md"
  cmake -DDOCTOR_NOTICES="$dist/NOTICES.md" "$1" >/dev/null
  cmake --build "$1" -j "$jobs" --target cuda-doctor
  rm -rf "$1/packages"
  cpack --config "$1/CPackConfig.cmake" -G "$2" -B "$1/packages" >/dev/null
  cp "$1"/packages/cuda-doctor-* "$dist"
}

# make_wheel PROGRAM PLATFORM_TAG
make_wheel() { /usr/bin/python3 -B "$root/scripts/wheel_of.py" "$1" "$version" "$2" "$dist" >&2; }

package_linux() {
  local folder=$build-linux-$1 name=cuda-doctor-$version-linux-$1
  need_packages rpm
  configure_portable "$folder" "$1"
  pack "$folder" 'TGZ;DEB;RPM'
  install "$folder/packages/_CPack_Packages/Linux/TGZ/$name/bin/cuda-doctor" "$dist/$name"
  make_wheel "$dist/$name" "manylinux_2_17_$1.manylinux2014_$1"
  # Only an emulator can start the other CPU's.
  [[ $1 == x86_64 ]] && return
  need_packages qemu-user
  local sysroot=$DOCTOR_LAB/portable-$1/$1-conda-linux-gnu/sysroot
  qemu-"$1" -L "$sysroot" "$dist/$name" list checks >/dev/null
}

package_windows() {
  configure_windows "$build-windows"
  pack "$build-windows" ZIP
  make_wheel "$build-windows"/packages/_CPack_Packages/*/ZIP/*/cuda-doctor.exe win_amd64
}

package() {
  local target targets=("$@")
  ((${#targets[@]})) || targets=(x86_64 windows)
  need_packages python3 python3-wheel
  mkdir -p "$dist"
  for target in "${targets[@]}"; do
    case $target in
      x86_64 | aarch64) package_linux "$target" ;;
      windows) package_windows ;;
      *) echo "dev: package takes x86_64, aarch64 and windows, not '$target'" >&2 && return 2 ;;
    esac
  done
  cp "$root/LICENSE" "$root/packaging/Containerfile" "$dist"
  cp "$root/packaging/conda/recipe.yaml" "$dist/conda-recipe.yaml"
  (cd "$dist" && sha256sum cuda[-_]doctor-* >SHA256SUMS && ls)
}

# Has pip clone the last commit and compile it, as `pip install git+URL` does for a user.
try_install_from_git() {
  need_packages git python3-venv
  configure "$build" -DBUILD_TESTING=ON
  cmake --build "$build" -j "$jobs" --target fake_driver
  venv=$(mktemp -d)
  trap 'rm -rf "$venv"' EXIT
  /usr/bin/python3 -m venv "$venv"
  (cd "$venv" && bin/pip install --no-cache-dir "git+file://$root")
  local try=(python3 -B "$root/tests/lab/installed.py" "$build/tests/fakes/driver" "$version")
  "${try[@]}" "$venv/bin/cuda-doctor"
  "${try[@]}" "$venv/bin/python" -m cuda_doctor
}

# freeze_release [BUILD_FOLDER]: without a folder, it builds the program and the fakes.
freeze_release() {
  need_packages bubblewrap clustershell python3
  install_lab
  if (($# == 0)); then
    configure_for_tests
    cmake --build "$build" -j "$jobs"
  fi
  /usr/bin/python3 -B "$root/scripts/freeze.py" "${1:-$build}"
}
