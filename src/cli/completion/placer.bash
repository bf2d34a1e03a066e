# shellcheck shell=bash
# bash completion for placer(1)

_placer() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    # bash makes three words of --flag=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    local reads="--objective --ordering --processors --links --quotas --sample --base --current
        --time-unit --input-size --row-size --arrival-rate --overlap --max-period --max-latency --max-cost
        --replicas --prices --split --occupies --max-replicas --decimal --encoding"
    local solves="--time-limit-ms --gap --work-limit --seed --threads --explain --frontier-points
        --frontier-against --min-gain"
    local submits="--wait --name --label --priority --deadline-ms --idempotency-key"
    local connects="--url --token --ca-file --timeout"
    local flags="--json --help" takes_file=false
    case ${COMP_WORDS[1]} in
    solve | frontier) flags+=" --svg $reads $solves" takes_file=true ;;
    evaluate) flags+=" --svg $reads" takes_file=true ;;
    validate) flags+=" $reads $solves" takes_file=true ;;
    submit) flags+=" --svg $reads $solves $submits $connects" takes_file=true ;;
    status | wait | cancel) flags+=" --svg $connects" ;;
    delete) flags+=" $connects" ;;
    list) flags+=" --state --label --limit $connects" ;;
    esac

    local words=
    case $previous in
    --objective | --frontier-against) words="latency period cost" ;;
    --ordering) words="free fixed" ;;
    --decimal) words="point comma" ;;
    --state) words="queued running succeeded failed cancelled" ;;
    --svg | --sample | --base | --current | --ca-file) takes_file=true ;;
    --json | --help | --overlap | --explain | --wait) ;;
    --*) return ;;
    esac
    if ((COMP_CWORD == 1)); then
        words="solve frontier evaluate validate submit status wait cancel delete list --help --version"
    elif [[ $current == -* ]]; then
        words=$flags
    fi

    if [[ -n $words ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    elif $takes_file; then
        compopt -o default 2>/dev/null
    fi
}

complete -F _placer placer
