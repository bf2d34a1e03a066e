# shellcheck shell=bash
# Runs named steps, times them, goes on after a failure, and counts what passed.

# A script that calls others shares its folder of reports with them, and prints the one total.
if [[ ${PLACER_REPORTS-} ]]; then
    prints_total=false
else
    prints_total=true
    PLACER_REPORTS=$(mktemp -d)
    export PLACER_REPORTS
    trap 'rm -rf "$PLACER_REPORTS"' EXIT
fi
outcome=0

# step NAME COMMAND...: a test runner leaves its counts in $report.xml (JUnit) or $report.tap.
step() {
    local name=$1 started=$SECONDS verdict=passed
    local report=$PLACER_REPORTS/$name
    shift
    echo "== $name"
    if ! "$@"; then
        verdict=failed
        outcome=1
    fi
    echo "$verdict" >"$report.verdict"
    echo "== $name $verdict in $((SECONDS - started)) s"
}

finish() {
    if $prints_total; then
        "$PYTHON" scripts/lib/tally.py "$PLACER_REPORTS" || outcome=1
    fi
    return "$outcome"
}
