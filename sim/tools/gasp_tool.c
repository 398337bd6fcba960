#include "sim/tools/gasp_tool.h"

#include <dlfcn.h>
#include <stdio.h>

typedef struct {
    gasp_context_t context;
    char **arguments; /* NULL until it has started */
    bool has_exited;
} Client;

/* A tool's calls bring no pointer of ours. */
static struct {
    void *library;
    GaspTool functions;
    const Listing *listing;
    char *const *arguments;
    double (*clock)(void);
    Client *clients;
    int rank;
} tool;

int regsim_tool_rank(void)
{
    return tool.rank;
}

int regsim_tool_ranks(void)
{
    return tool.listing->ranks;
}

double regsim_tool_time(void)
{
    return tool.clock();
}

static void *find_function(const char *name, const char **missing)
{
    void *function = dlsym(tool.library, name);
    if (function == NULL && *missing == NULL)
        *missing = name;
    return function;
}

bool gasp_tool_load(const char *path, const Listing *listing, char *const *arguments, double (*clock)(void),
                    GError **error)
{
    tool.listing = listing;
    tool.arguments = arguments;
    tool.clock = clock;
    /* dlopen would take a bare name for a library of the system's. */
    g_autofree char *file = g_strconcat(strchr(path, '/') != NULL ? "" : "./", path, NULL);
    tool.library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (tool.library == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--tool: cannot load %s", dlerror());
        return false;
    }
    const char *missing = NULL;
    tool.functions.init = find_function("gasp_init", &missing);
    tool.functions.notify = find_function("gasp_event_notify", &missing);
    tool.functions.notify_list = find_function("gasp_event_notifyVA", &missing);
    tool.functions.control = find_function("gasp_control", &missing);
    tool.functions.create_event = find_function("gasp_create_event", &missing);
    if (missing != NULL)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--tool: %s doesn't define %s, one of the five in gasp.h",
                    path, missing);
    else
        tool.clients = g_new0(Client, (size_t)listing->ranks);
    return missing == NULL;
}

const GaspTool *gasp_tool_for(int rank, gasp_context_t *context)
{
    if (tool.clients == NULL || tool.clients[rank].has_exited)
        return NULL;
    Client *client = &tool.clients[rank];
    tool.rank = rank;
    if (client->arguments == NULL) {
        /* The tool may rearrange the list, and keep it. */
        char **arguments = client->arguments = g_strdupv((char **)tool.arguments);
        int count = (int)g_strv_length(arguments);
        client->context = tool.functions.init(GASP_MODEL_UPC, &count, &arguments);
        tool.functions.control(client->context, 1);
    }
    *context = client->context;
    return &tool.functions;
}

void gasp_tool_retire(int rank)
{
    tool.clients[rank].has_exited = true;
}

GaspPlace gasp_tool_place(Span span)
{
    const Source *source = tool.listing->source;
    const int line = source_line(source, span);
    return line > 0 ? (GaspPlace){source_file(source, span), line, source_column(source, span)} : (GaspPlace){0};
}

void gasp_tool_unload(void)
{
    dlclose(tool.library);
    (void)fflush(NULL);
}
