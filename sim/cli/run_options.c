#include "sim/cli/run_options.h"

#include "model/support/quantity.h"
#include "sim/cli/cli.h"
#include "sim/cli/output_file.h"
#include "sim/report/dump.h"

#include <string.h>

void run_options_clear(RunOptions *options)
{
    g_autoptr(GArray) entries = run_options_entries(options);
    for (const GOptionEntry *entry = (const GOptionEntry *)entries->data; entry->long_name != NULL; entry++) {
        if (entry->arg == G_OPTION_ARG_STRING_ARRAY)
            g_strfreev(*(char ***)entry->arg_data);
        else if (entry->arg != G_OPTION_ARG_NONE)
            g_free(*(char **)entry->arg_data);
    }
}

GArray *run_options_entries(RunOptions *options)
{
    const GOptionEntry entries[] = {
        {"ranks", 'n', 0, G_OPTION_ARG_STRING, &options->ranks, "Number of ranks (default 4)", "N"},
        {"define", 'D', 0, G_OPTION_ARG_STRING_ARRAY, &options->definitions, "Set a parameter", "NAME=VALUE"},
        {"platform", 'p', 0, G_OPTION_ARG_FILENAME, &options->platform,
         "flat (default), fattree, torus, dragonfly or a SimGrid XML file", "X"},
        {"bandwidth", 0, 0, G_OPTION_ARG_STRING, &options->bandwidth,
         "Of a built-in platform's links (default 12.5GBps)", "B"},
        {"latency", 0, 0, G_OPTION_ARG_STRING, &options->latency, "Of its links (default 1us)", "L"},
        {"speed", 0, 0, G_OPTION_ARG_STRING, &options->speed, "Of its cores (default 10Gf)", "S"},
        {"cores", 0, 0, G_OPTION_ARG_STRING, &options->cores, "In each of its hosts (default 1)", "N"},
        {"memory-bandwidth", 0, 0, G_OPTION_ARG_STRING, &options->memory_bandwidth,
         "Of each rank, such as 10GBps (default: memory takes no time)", "B"},
        {"overlap", 0, 0, G_OPTION_ARG_NONE, &options->overlap,
         "Compute what needs nothing remote while messages travel", NULL},
        {"hostfile", 0, 0, G_OPTION_ARG_FILENAME, &options->hostfile,
         "Place the ranks: a 'host' or 'host:count' per line", "FILE"},
        {"cfg", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->settings, "Pass a setting to SimGrid", "KEY:VALUE"},
        {"protocol", 0, 0, G_OPTION_ARG_STRING, &options->protocol,
         "auto (default), step, or step-full to send every write to every rank", "P"},
        {"regions", 0, 0, G_OPTION_ARG_STRING, &options->regions,
         "exact (default), or box to widen each chunk's regions", "R"},
        {"opt", 0, 0, G_OPTION_ARG_STRING, &options->opt,
         "commopt's passes: all (default), none, or some, such as fuse+hoist", "LIST"},
        {"collectives", 0, 0, G_OPTION_ARG_STRING, &options->collectives,
         "flat (default), two-level, or offload to the network", "MODE"},
        {"offload-preset", 0, 0, G_OPTION_ARG_STRING, &options->offload_preset,
         "sharp-2016 (default) or sharp-3.3: sets the next four", "NAME"},
        {"offload-latency", 0, 0, G_OPTION_ARG_STRING, &options->offload_latency,
         "Of an offloaded collective (default 2.807us)", "T"},
        {"offload-byte-time", 0, 0, G_OPTION_ARG_STRING, &options->offload_byte_time,
         "What each byte adds to that (default 2.85ns)", "T"},
        {"offload-limit", 0, 0, G_OPTION_ARG_STRING, &options->offload_limit,
         "The largest that is offloaded (default 4KiB)", "BYTES"},
        {"offload-nodes", 0, 0, G_OPTION_ARG_STRING, &options->offload_nodes,
         "The fewest hosts that offload is used for (default 4)", "N"},
        {"no-values", 0, 0, G_OPTION_ARG_NONE, &options->no_values,
         "Leave out all array data but what subscripts and conditions need", NULL},
        {"trips", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->trips,
         "With --no-values: the trips of a loop that ends on computed data", "LINE=N"},
        {"no-verify", 0, 0, G_OPTION_ARG_NONE, &options->no_verify, "Make no checks", NULL},
        {"inject", 0, 0, G_OPTION_ARG_STRING, &options->inject,
         "Break the runtime on purpose, as with drop-message; an unknown name lists them", "FAULT"},
        {"jitter", 0, 0, G_OPTION_ARG_STRING, &options->jitter, "Perturb the ranks' speeds and the messages' timing",
         "SEED"},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME, &options->dump, "Write each variable's final value as DIR/NAME.npy",
         "DIR"},
    };
    return g_array_append_vals(g_array_new(TRUE, TRUE, sizeof(GOptionEntry)), entries, G_N_ELEMENTS(entries));
}

void run_options_add(RunOptions *options, const char *const *names, GOptionContext *context)
{
    g_autoptr(GArray) entries = run_options_entries(options);
    for (guint i = entries->len; names != NULL && i-- > 0;)
        if (!g_strv_contains(names, g_array_index(entries, GOptionEntry, i).long_name))
            g_array_remove_index(entries, i);
    g_option_context_add_main_entries(context, (const GOptionEntry *)entries->data, NULL);
}

static bool read_passes(const char *text, unsigned *passes, GError **error)
{
    *passes = text == NULL || strcmp(text, "all") == 0 ? ALL_PASSES : 0;
    if (*passes != 0 || strcmp(text, "none") == 0)
        return true;
    g_auto(GStrv) names = g_strsplit_set(*text != '\0' ? text : ",", ",+", -1);
    for (char **name = names; *name != NULL; name++) {
        unsigned pass = 0;
        if (!cli_read_choice("--opt takes all, none, or a list in which each name is", g_strstrip(*name), pass_names,
                             &pass, error))
            return false;
        *passes |= 1U << pass;
    }
    return true;
}

/* Each is a line through two published allreduce times on 128 hosts; docs/collectives.md gives the sources. */
static bool read_collectives(const RunOptions *options, CollectiveOptions *collectives, GError **error)
{
    static const char *const names[] = {"sharp-2016", "sharp-3.3", NULL};
    static const OffloadModel presets[] = {{2.807e-6, 2.850e-9, 4096, 4}, {8.422e-6, 0.980e-9, 2048, 4}};
    unsigned preset = 0;
    if (!cli_read_choice("--collectives takes", options->collectives, collective_path_names, &collectives->mode,
                         error) ||
        !cli_read_choice("--offload-preset takes", options->offload_preset, names, &preset, error))
        return false;
    OffloadModel *model = &collectives->offload;
    *model = presets[preset];
    return quantity_read_seconds("--offload-latency", options->offload_latency, &model->latency, error) &&
           quantity_read_seconds("--offload-byte-time", options->offload_byte_time, &model->byte_time, error) &&
           quantity_read_bytes("--offload-limit", options->offload_limit, &model->size_limit, error) &&
           cli_read_count("--offload-nodes", options->offload_nodes, &model->node_minimum, error);
}

static bool read_jitter(const char *text, Cluster *cluster, GError **error)
{
    guint64 seed = 0;
    cluster->jitters = text != NULL;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &seed, NULL)) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--jitter takes a whole number from 0 to %u, not '%s'",
                    G_MAXUINT32, text);
        return false;
    }
    cluster->jitter_seed = (guint32)seed;
    return true;
}

bool run_options_to_request(const RunOptions *options, RunRequest *request, GError **error)
{
    *request = (RunRequest){.definitions = (const char *const *)options->definitions,
                            .cluster = {.platform = options->platform,
                                        .bandwidth = options->bandwidth,
                                        .latency = options->latency,
                                        .speed = options->speed,
                                        .hostfile = options->hostfile,
                                        .settings = (const char *const *)options->settings},
                            .without_values = options->no_values,
                            .overlaps = options->overlap,
                            .unchecked = options->no_verify,
                            .dump_folder = options->dump};
    if (options->no_values ? options->dump != NULL : options->trips != NULL) {
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                            options->no_values ? "--dump needs values, so it can't go with --no-values"
                                               : "--trips goes with --no-values; with values, the data decide");
        return false;
    }
    return cli_read_count("-n", options->ranks, &request->cluster.ranks, error) &&
           cli_read_count("--cores", options->cores, &request->cluster.cores, error) &&
           cli_read_choice("--protocol takes", options->protocol, protocol_names, &request->protocol, error) &&
           cli_read_choice("--regions takes", options->regions, region_mode_names, &request->regions, error) &&
           read_passes(options->opt, &request->passes, error) &&
           cli_read_choice("--inject takes", options->inject, injection_names, &request->injection, error) &&
           read_jitter(options->jitter, &request->cluster, error) &&
           read_collectives(options, &request->collectives, error) &&
           quantity_read_bandwidth("--memory-bandwidth", options->memory_bandwidth, &request->memory_bandwidth, error);
}

static void note_files(const Scenario *scenario, const char *dump_folder)
{
    for (guint i = 0; i < scenario->initializers->len; i++) {
        const Stmt *stmt = scenario->initializers->pdata[i];
        g_autofree char *path = stmt->kind == STMT_LOAD ? scenario_resolve_path(scenario, stmt->value->text) : NULL;
        output_note_input(path);
    }
    for (guint id = 0; dump_folder != NULL && id < scenario->variables->len; id++) {
        g_autofree char *path = dump_path(dump_folder, scenario_variable(scenario, id));
        if (path != NULL)
            output_note("--dump", path);
    }
}

Scenario *run_options_load(const RunOptions *options, const char *path, GError **error)
{
    g_autoptr(GArray) fixed = g_array_new(FALSE, FALSE, sizeof(FixedTrips));
    for (char **given = options->trips; given != NULL && *given != NULL; given++) {
        g_auto(GStrv) parts = g_strsplit(*given, "=", 2);
        gint64 line = 0;
        gint64 trips = 0;
        if (g_strv_length(parts) != 2 || !g_ascii_string_to_signed(parts[0], 10, 1, G_MAXINT, &line, NULL) ||
            !g_ascii_string_to_signed(parts[1], 10, 0, G_MAXINT, &trips, NULL)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--trips takes LINE=N, such as 7=100, not '%s'",
                        *given);
            return NULL;
        }
        g_array_append_vals(fixed, &(FixedTrips){.line = (int)line, .trips = trips}, 1);
    }
    output_note_input(path);
    g_autoptr(Scenario) scenario = scenario_load(path, fixed, error);
    if (scenario == NULL)
        return NULL;
    note_files(scenario, options->dump);
    return outputs_spare_inputs(error) ? g_steal_pointer(&scenario) : NULL;
}
