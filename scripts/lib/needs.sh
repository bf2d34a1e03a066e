# shellcheck shell=bash
# What each task needs from the system, and how to get it.
#
# A need is KIND:NAME=PACKAGE: what to look for, and the Debian package that provides it. Looking
# for the thing and not the package accepts whatever was installed in another way.

# shellcheck disable=SC2034 # The scripts that source this file use the lists.
{
    BUILD_NEEDS=(
        program:cc=gcc
        header:stdio.h=libc6-dev
        program:meson=meson
        program:ninja=ninja-build
        program:pkg-config=pkg-config
        library:libmicrohttpd=libmicrohttpd-dev
        library:gnutls=libgnutls28-dev
        library:jansson=libjansson-dev
        library:libuv=libuv1-dev
        library:sqlite3=libsqlite3-dev
        library:libpq=libpq-dev
        library:libssl=libssl-dev
        library:inih=libinih-dev
        library:libcurl=libcurl4-gnutls-dev
        library:libsystemd=libsystemd-dev
        header:csv.h=libcsv-dev
        module:yaml=python3-yaml
    )
    REQUEST_NEEDS=(program:curl=curl program:jq=jq)
    CHECK_NEEDS=(
        library:check=check
        program:ccache=ccache
        postgres:initdb=postgresql
    )
    PYTEST_NEEDS=(
        module:pytest=python3-pytest
        module:xdist=python3-pytest-xdist
        module:jsonschema=python3-jsonschema
        "${REQUEST_NEEDS[@]}"
        program:openssl=openssl
        program:/usr/sbin/pgbouncer=pgbouncer
        program:prlimit=util-linux
        program:mount=mount
        program:systemd-analyze=systemd
        file:/usr/share/wordnet/data.noun=wordnet-base
    )
    NODE_NEEDS=(program:node=nodejs program:npm=npm)
    PAGE_NEEDS=(
        program:chromium-headless-shell=chromium-headless-shell
        program:firefox-esr=firefox-esr
        program:curl=curl
        program:openssl=openssl
    )
    PACKAGE_NEEDS=(program:dpkg-shlibdeps=dpkg-dev)
    INSTALL_NEEDS=(
        program:git=git
        "program:c++=g++"
        module:pip=python3-pip
        module:setuptools=python3-setuptools
        module:wheel=python3-wheel
    )
    FUZZ_NEEDS=(program:clang=clang runtime:fuzzer=libclang-rt-dev)
    LINT_NEEDS=(
        library:check=check
        program:git=git
        program:clang-format=clang-format
        program:clang-tidy=clang-tidy
        program:shellcheck=shellcheck
        module:mypy=mypy
        module:yaml-stubs=python3-typeshed
    )
}

# Tools that are fetched for this checkout alone.
TOOLS=$PWD/build-tools
PATH=$PATH:$TOOLS/bin

has() {
    command -v "$1" >/dev/null
}

is_present() {
    local name=${1#*:}
    case $1 in
    program:*) has "$name" ;;
    file:*) [[ -f $name ]] ;;
    library:*) pkg-config --exists "$name" ;;
    header:*) echo "#include <$name>" | cc -E -x c - ;;
    module:*) "$PYTHON" -c "import importlib.util as u; exit(not u.find_spec('$name'))" ;;
    postgres:*) has "$name" || compgen -G "/usr/lib/postgresql/*/bin/$name" ;;
    runtime:*) compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.$name*.a" ;;
    esac >/dev/null 2>&1
}

missing_packages() {
    local need
    for need in "$@"; do
        is_present "${need%=*}" || echo "${need#*=}"
    done | sort -u | paste -s -d ' ' -
}

apt_as_root() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@")
    if [[ $EUID != 0 ]]; then
        command=(sudo "${command[@]}")
    fi
    "${command[@]}"
}

# Installs those of the given needs that are missing, and says which.
need() {
    local missing
    missing=$(missing_packages "$@")
    [[ $missing ]] || return 0
    has apt-get || die "please install these (named as in Debian) and try again: $missing"
    [[ $EUID == 0 ]] || has sudo || die "please run this as root and try again: apt-get install $missing"
    echo "Installing: $missing"
    apt_as_root update || echo "Some package lists could not be refreshed; going on."
    # shellcheck disable=SC2086 # One word for each package.
    apt_as_root install -y --no-install-recommends $missing >/dev/null ||
        die "could not install: $missing"
    missing=$(missing_packages "$@")
    [[ -z $missing ]] || die "installed, but still not found: $missing"
}

# Installing Debian's prometheus would start a server, so only promtool is taken out of it.
need_promtool() {
    has promtool && return
    has apt-get || die "please install promtool (part of Prometheus) and try again"
    echo "Unpacking promtool into $TOOLS"
    mkdir -p "$TOOLS/bin"
    (
        cd "$TOOLS" &&
            { apt-get -qq download prometheus || { apt_as_root update && apt-get -qq download prometheus; }; } &&
            dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x -C bin --strip-components=3 ./usr/bin/promtool &&
            rm prometheus_*.deb
    ) || die "could not fetch promtool"
}

# Installs a folder's npm packages, unless they are newer than its lock file.
need_npm_packages() {
    [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] && return
    echo "Installing the npm packages of $1"
    npm --prefix "$1" ci --silent --ignore-scripts --no-audit --no-fund || die "npm ci failed in $1"
}
