/* A compiled program's calls for the tool. */
#include "include/pupc.h"
#include "sim/input/api/harness.h"
#include "sim/input/api/loader.h"
#include "sim/tools/gasp_tool.h"

unsigned int pupc_create_event(const char *name, const char *description)
{
    gasp_context_t context = NULL;
    const GaspTool *tool = gasp_tool_for(loader_running_rank(), &context);
    return tool != NULL ? tool->create_event(context, name, description) : 0;
}

int pupc_control(int on)
{
    gasp_context_t context = NULL;
    const GaspTool *tool = gasp_tool_for(loader_running_rank(), &context);
    return tool != NULL ? tool->control(context, on) : 0;
}

static void notify(const char *call, const void *caller, unsigned int tag, gasp_evttype_t type, va_list arguments)
{
    gasp_context_t context = NULL;
    const GaspTool *tool = gasp_tool_for(loader_running_rank(), &context);
    if (tool == NULL)
        return;
    const GaspPlace place = gasp_tool_place(harness_place(call, caller)->span);
    tool->notify_list(context, tag, type, place.file, place.line, place.column, arguments);
}

#define USER_EVENT(name, type)                                            \
    void name(unsigned int tag, ...)                                      \
    {                                                                     \
        va_list arguments;                                                \
        va_start(arguments, tag);                                         \
        notify(#name, __builtin_return_address(0), tag, type, arguments); \
        va_end(arguments);                                                \
    }

USER_EVENT(pupc_event_start, GASP_START)
USER_EVENT(pupc_event_end, GASP_END)
USER_EVENT(pupc_event_atomic, GASP_ATOMIC)
