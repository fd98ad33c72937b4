# shellcheck shell=bash
# Installs missing Debian packages, saying which. On other systems it only names them.

has_program() { command -v "$1" >/dev/null; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

codename() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

apt_as_root() {
  local prefix=()
  ((EUID == 0)) || prefix=(sudo)
  "${prefix[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

update_package_lists() {
  [[ -v lists_updated ]] || apt_as_root update
  lists_updated=1
}

need_packages() {
  if ! has_program apt-get; then
    echo "dev: this needs what Debian calls: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  echo "dev: installing ${missing[*]}" >&2
  update_package_lists
  apt_as_root install -y --no-install-recommends "${missing[@]}"
}

need_build_packages() {
  # Debian 12's default Boost is 1.74; it has 1.81 under its own name.
  local boost=libboost-dev
  [[ $(codename) != bookworm ]] || boost=libboost1.81-dev
  need_packages g++ cmake ninja-build "$boost" libcli11-dev nlohmann-json3-dev libfmt-dev \
    doctest-dev zlib1g-dev libtomlplusplus-dev rapidjson-dev \
    libarchive-dev liblzma-dev libzstd-dev libbz2-dev nettle-dev libyaml-dev
}

need_test_packages() {
  need_packages bubblewrap zsh fish tcsh groff-base python3 python3-jsonschema \
    libffmpeg-nvenc-dev cmark-gfm rpm zstd
}

need_python_linters() {
  [[ ! -x $DOCTOR_LAB/linters/bin/mypy ]] || return 0
  need_packages python3-venv
  echo "dev: installing ruff and mypy in $DOCTOR_LAB/linters" >&2
  /usr/bin/python3 -m venv "$DOCTOR_LAB/linters"
  "$DOCTOR_LAB/linters/bin/pip" install --quiet 'ruff==0.14.*' 'mypy==1.18.*'
}
