/* One table of commands and one of flags drive both parsing and --help. */
#include "cli/cli.h"
#include "cli/terminal.h"
#include "codec/guess.h"

#include <string.h>

/* Which flags a command takes. */
enum group {
    ANY = 1 << 0,
    DRAWS = 1 << 1,
    READS = 1 << 2,
    SOLVES = 1 << 3,
    SUBMITS = 1 << 4,
    CONNECTS = 1 << 5,
    LISTS = 1 << 6
};

static const struct command {
    const char *name, *operand, *help;
    enum outcome (*run)(const struct arguments *);
    unsigned groups;
} commands[] = {
    {"solve", "FILE", "find the best plan", run_solve, ANY | DRAWS | READS | SOLVES},
    {"frontier", "FILE", "find the plans that trade one measure against another", run_frontier,
     ANY | DRAWS | READS | SOLVES},
    {"evaluate", "FILE", "measure the current plan, without solving", run_evaluate,
     ANY | DRAWS | READS},
    {"validate", "FILE", "check an instance and name its problem", run_validate,
     ANY | READS | SOLVES},
    {"submit", "FILE", "give a daemon a job, and print its id", run_submit,
     ANY | DRAWS | READS | SOLVES | SUBMITS | CONNECTS},
    {"status", "ID", "show a job and its best plan so far", run_status, ANY | DRAWS | CONNECTS},
    {"wait", "ID", "wait for a job to end, and show its plan", run_wait, ANY | DRAWS | CONNECTS},
    {"cancel", "ID", "stop a job, keeping its best plan", run_cancel, ANY | DRAWS | CONNECTS},
    {"delete", "ID", "stop a job and remove it", run_delete, ANY | CONNECTS},
    {"list", NULL, "list a daemon's jobs, newest first", run_list, ANY | CONNECTS | LISTS},
    {0},
};

static const struct flag {
    const char *name, *value, *help;
    unsigned groups;
    enum setting setting;  /* Unless there is a parameter. */
    const char *parameter; /* Its name for the codec. */
} flags[] = {
    {"--json", NULL, "print JSON, as the HTTP API does", ANY, .setting = SETTING_JSON},
    {"--svg", "FILE", "also draw the plan; - prints the drawing alone", DRAWS,
     .setting = SETTING_SVG},
    {"--objective", "WORD", "latency, period or cost", READS, .parameter = "objective"},
    {"--ordering", "WORD", "free, or fixed: as the services are listed", READS,
     .parameter = "ordering"},
    {"--processors", "LIST", "names and speeds, in chain order: edge:1,cloud:8", READS,
     .parameter = "processors"},
    {"--replicas", "LIST", "counts, or ranges to choose from: edge:4,cloud:1-8", READS,
     .parameter = "replicas"},
    {"--prices", "LIST", "money per replica and unit of time: edge:0.1,cloud:2", READS,
     .parameter = "prices"},
    {"--split", "NAMES", "processors whose replicas share each data set's rows", READS,
     .parameter = "split"},
    {"--links", "LIST", "in, between and out: 0,1Gbit/s,0, or time per unit of data", READS,
     .parameter = "links"},
    {"--occupies", "LIST", "whom each link keeps busy: both,sender,receiver", READS,
     .parameter = "occupies"},
    {"--quotas", "LIST", "names and units allowed per unit of time: tokens:30", READS,
     .parameter = "quotas"},
    {"--sample", "FILE", "a table of which services pass each of some records", READS,
     .setting = SETTING_SAMPLE},
    {"--base", "FILE", "JSON with the fields that FILE leaves out", READS, .setting = SETTING_BASE},
    {"--current", "FILE", "a saved result, whose plan is the one in use", READS,
     .setting = SETTING_CURRENT},
    {"--input-size", "N", "rows in one data set", READS, .parameter = "input_size"},
    {"--row-size", "N", "units of data in a row at the input (1)", READS, .parameter = "row_size"},
    {"--arrival-rate", "X", "rows per unit of time that a plan must keep up with", READS,
     .parameter = "arrival_rate"},
    {"--overlap", NULL, "processors receive, compute and send at once", READS,
     .parameter = "overlap"},
    {"--max-period", "T", "plans with a longer period are not valid", READS,
     .parameter = "max_period"},
    {"--max-latency", "T", "plans with a longer latency are not valid", READS,
     .parameter = "max_latency"},
    {"--max-cost", "X", "plans that cost more for a data set are not valid", READS,
     .parameter = "max_cost"},
    {"--max-replicas", "N", "the most replicas over all processors", READS,
     .parameter = "max_replicas"},
    {"--decimal", "WORD", "point or comma, for a table that could mean either", READS,
     .parameter = "decimal"},
    {"--encoding", "NAME", "of a file that is not Unicode: windows-1251", READS,
     .setting = SETTING_ENCODING},
    {"--time-limit-ms", "N", "solving time (1000)", SOLVES, .parameter = "time_limit_ms"},
    {"--time-unit", "UNIT", "of bare times; lets flags have units: ns, us, ms, s, min or h", READS,
     .parameter = "time_unit"},
    {"--gap", "X", "stop at this certified gap (1e-6)", SOLVES, .parameter = "gap"},
    {"--work-limit", "N", "a budget of steps, the same on every machine", SOLVES,
     .parameter = "work_limit"},
    {"--seed", "N", "for the search's random choices (0)", SOLVES, .parameter = "seed"},
    {"--threads", "N", "the most threads to use (1)", SOLVES, .parameter = "threads"},
    {"--explain", NULL, "show where time and money go, and what would help", SOLVES,
     .parameter = "explain"},
    {"--frontier-points", "N", "the most plans on the frontier (10 for frontier)", SOLVES,
     .parameter = "frontier_points"},
    {"--frontier-against", "WORD", "what the objective is traded for: latency, period or cost",
     SOLVES, .parameter = "frontier_against"},
    {"--min-gain", "X", "keep the current plan unless this fraction is gained", SOLVES,
     .parameter = "min_gain"},
    {"--wait", NULL, "wait for the job, and show its plan", SUBMITS, .setting = SETTING_WAIT},
    {"--name", "TEXT", "what to call the job", SUBMITS, .parameter = "name"},
    {"--label", "KEY=VALUE", "a label that the job has; repeat it for several", SUBMITS | LISTS,
     .parameter = "label"},
    {"--priority", "N", "higher leaves the queue first (0)", SUBMITS, .parameter = "priority"},
    {"--deadline-ms", "N", "end by then, queueing included", SUBMITS, .parameter = "deadline_ms"},
    {"--idempotency-key", "KEY", "submitting again with this key gives the same job", SUBMITS,
     .setting = SETTING_KEY},
    {"--state", "WORD", "queued, running, succeeded, failed or cancelled", LISTS,
     .setting = SETTING_STATE},
    {"--limit", "N", "the most jobs to list (20)", LISTS, .setting = SETTING_LIMIT},
    {"--url", "URL", "the daemon ($PLACER_URL, else http://127.0.0.1:8642)", CONNECTS,
     .setting = SETTING_URL},
    {"--token", "TOKEN", "a bearer token ($PLACER_TOKEN)", CONNECTS, .setting = SETTING_TOKEN},
    {"--ca-file", "FILE", "certificates to trust ($PLACER_CA_FILE)", CONNECTS,
     .setting = SETTING_CA_FILE},
    {"--timeout", "SECONDS", "give up after this long; the job goes on", CONNECTS,
     .setting = SETTING_TIMEOUT},
    {"--help", NULL, "show this help", ANY, .setting = SETTING_HELP},
    {0},
};

_Static_assert(sizeof flags / sizeof *flags - SETTING_COUNT + 2 + CODEC_MOST_LABELS <=
                   MOST_PARAMETERS,
               "every parameter must fit, with --base, --current and the labels");

static void print_entry(FILE *out, const char *name, const char *value, int width, const char *help)
{
    fprintf(out, "  %s %-*s %s\n", name, width - (int)strlen(name), value ? value : "", help);
}

static void print_overview(FILE *out)
{
    fputs("Usage: placer COMMAND [FILE|ID] [FLAGS]\n\n"
          "Decides in which order filtering services run, and on which processor of a chain.\n\n"
          "Commands:\n",
          out);
    for (const struct command *command = commands; command->name; command++)
        print_entry(out, command->name, command->operand, 14, command->help);
    fputs("\nFILE is a JSON instance or a CSV table of services; - is standard input.\n"
          "ID is a job's id, or as much of its start as no other job has.\n\n"
          "  placer solve pipeline.json\n"
          "  placer solve counters.csv --objective latency --processors edge:1,cloud:8\n"
          "  placer solve apis.csv --objective cost --sample outcomes.csv\n\n"
          "See placer COMMAND --help, placer --version and man placer.\n",
          out);
}

static void print_help(const struct command *command)
{
    printf("Usage: placer %s%s%s [FLAGS]\n  %s\n\nFlags:\n", command->name,
           command->operand ? " " : "", command->operand ? command->operand : "", command->help);
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (flag->groups & command->groups)
            print_entry(stdout, flag->name, flag->value, 22, flag->help);
    }
    puts("\nExit status: 0 done, 1 failure, 2 usage, 3 invalid input, 4 infeasible, 5 no plan,\n"
         "6 daemon unreachable or refusing, 7 timeout, 130 interrupted.");
}

static const struct command *find_command(const char *name)
{
    struct guess guess = {.typed = name};
    for (const struct command *command = commands; command->name; command++) {
        if (strcmp(command->name, name) == 0)
            return command;
        guess_consider(&guess, command->name);
    }
    if (guess.best)
        complain("unknown command \"%s\"; did you mean \"%s\"?", name, guess.best);
    else
        complain("unknown command \"%s\"; try placer solve FILE, or see placer --help", name);
    return NULL;
}

static const struct flag *find_flag(const struct command *command, const char *name)
{
    struct guess guess = {.typed = name};
    for (const struct flag *flag = flags; flag->name; flag++) {
        bool applies = flag->groups & command->groups;
        if (strcmp(flag->name, name) == 0) {
            if (!applies)
                complain("%s does not apply to %s", name, command->name);
            return applies ? flag : NULL;
        }
        if (applies)
            guess_consider(&guess, flag->name);
    }
    if (guess.best)
        complain("unknown flag %s; did you mean %s?", name, guess.best);
    else
        complain("unknown flag %s; see placer %s --help", name, command->name);
    return NULL;
}

/* The last of a repeated flag counts, but labels add up. */
static bool store(struct arguments *arguments, const struct flag *flag, const char *value)
{
    if (!flag->parameter) {
        arguments->settings[flag->setting] = value;
        return true;
    }
    bool is_label = strcmp(flag->parameter, "label") == 0;
    if (is_label && !codec_is_label(value)) {
        complain("--label takes KEY=VALUE, as in team=search, not \"%s\"", value);
        return false;
    }
    if (is_label && ++arguments->label_count > CODEC_MOST_LABELS) {
        complain("--label may be given up to %d times", CODEC_MOST_LABELS);
        return false;
    }
    size_t k = is_label ? arguments->parameter_count : 0;
    while (k < arguments->parameter_count && arguments->parameters[k].name != flag->parameter)
        k++;
    arguments->parameters[k] = (struct codec_parameter){flag->parameter, value};
    arguments->parameter_count += k == arguments->parameter_count;
    return true;
}

/* Takes the flag at *word, and moves on to its value if that is the next word. Abbreviations are
 * not accepted: a new flag would break the scripts that use them. */
static bool take_flag(const struct command *command, char ***word, struct arguments *arguments)
{
    char *value = **word;
    const char *name = strsep(&value, "=");
    const struct flag *flag = find_flag(command, strcmp(name, "-h") == 0 ? "--help" : name);
    if (!flag)
        return false;
    if (!flag->value && value && !flag->parameter) {
        complain("%s takes no value", name);
        return false;
    }
    if (flag->value && !value) {
        if (!(*word)[1] || strncmp((*word)[1], "--", 2) == 0) {
            complain("%s needs a value: %s", name, flag->help);
            return false;
        }
        value = *++*word;
    }
    return store(arguments, flag, value ? value : "true");
}

static bool take_words(const struct command *command, char **word, struct arguments *arguments)
{
    for (bool flags_ended = false; *word; word++) {
        if (!flags_ended && strcmp(*word, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && (*word)[0] == '-' && (*word)[1]) {
            if (!take_flag(command, &word, arguments))
                return false;
        } else if (command->operand && !arguments->operand) {
            arguments->operand = *word;
        } else {
            complain("unexpected \"%s\"; see placer %s --help", *word, command->name);
            return false;
        }
    }
    return true;
}

static bool is_coherent(const struct command *command, const struct arguments *arguments)
{
    const char *svg = arguments->settings[SETTING_SVG];
    const char *sample = arguments->settings[SETTING_SAMPLE];
    if (command->operand && !arguments->operand)
        complain("%s needs its %s; see placer %s --help", command->name, command->operand,
                 command->name);
    else if (svg && strcmp(svg, "-") == 0 && arguments->settings[SETTING_JSON])
        complain("--json and --svg - cannot share standard output");
    else if (sample && strcmp(sample, "-") == 0 && strcmp(arguments->operand, "-") == 0)
        complain("FILE and --sample cannot both be standard input");
    else if (svg && command->run == run_submit && !arguments->settings[SETTING_WAIT])
        complain("--svg needs --wait, or there is no plan to draw");
    else
        return true;
    return false;
}

enum outcome arguments_parse(int argc, char **argv, struct arguments *arguments)
{
    if (argc < 2) {
        print_overview(stderr);
        return OUTCOME_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("placer %s\n", placer_version());
        return OUTCOME_OK;
    }
    bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
                      strcmp(argv[1], "help") == 0;
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return OUTCOME_OK;
    }
    const struct command *command = find_command(argv[1 + wants_help]);
    if (!command || (!wants_help && !take_words(command, argv + 2, arguments)))
        return OUTCOME_USAGE;
    if (wants_help || arguments->settings[SETTING_HELP])
        print_help(command);
    else if (is_coherent(command, arguments))
        arguments->run = command->run;
    else
        return OUTCOME_USAGE;
    return OUTCOME_OK;
}
