# shellcheck shell=bash
# Sourced by every script, from the top of the checkout.

# The distribution's Python sees the distribution's modules; another on PATH may not.
PYTHON=${PYTHON:-$([[ -x /usr/bin/python3 ]] && echo /usr/bin/python3 || echo python3)}

# shellcheck source=scripts/lib/needs.sh
source scripts/lib/needs.sh

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Prints the comment at the top of the script if that is what the arguments ask for.
offer_help() {
    [[ ${1-} == -h || ${1-} == --help ]] || return 0
    sed -n '2,/^[^#]/s/^# \?//p' "scripts/${0##*/}"
    exit
}

# Shows a command's output only if it fails, and then without ninja's progress.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    grep -v '^\[[0-9]*/[0-9]*\] ' <<<"$output" >&2
    return 1
}

# configure FOLDER [-Doption=value]...: sets up a build folder, or changes its options.
configure() {
    local folder=$1
    shift
    if [[ ${PLACER_WERROR-} ]]; then
        set -- "$@" -Dwerror=true
    fi
    if [[ ! -f $folder/build.ninja ]]; then
        quietly meson setup "$folder" "$@"
    elif (($#)); then
        quietly meson configure "$folder" "$@"
    fi
}

# compile FOLDER [TARGET]...: shows progress on a terminal, and elsewhere only failures.
compile() {
    if [[ -t 1 ]]; then
        ninja -C "$@"
    else
        quietly ninja -C "$@"
    fi
}
