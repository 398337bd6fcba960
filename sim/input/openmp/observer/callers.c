#include "sim/input/openmp/observer/callers.h"

#include "sim/input/symbols/functions.h"
#include "sim/input/symbols/modules.h"
#include "sim/input/symbols/places.h"

#include <unwind.h>

enum { MAX_CALLERS = 32 };

static struct {
    uintptr_t code[MAX_CALLERS], registers[MAX_CALLERS][REGISTER_COUNT];
    int count, read;
    GArray *variables;
} callers;

static _Unwind_Reason_Code capture_caller(struct _Unwind_Context *context, G_GNUC_UNUSED void *unused)
{
    const uintptr_t code = _Unwind_GetIP(context) - 1;
    if (code == UINTPTR_MAX || module_path(code) == module_path((uintptr_t)capture_caller))
        return _URC_NO_REASON;
    for (int number = 0; number < REGISTER_COUNT; number++)
        if ((PRESERVED_REGISTERS >> number & 1) != 0)
            callers.registers[callers.count][number] = _Unwind_GetGR(context, number);
    callers.code[callers.count] = code;
    return ++callers.count < MAX_CALLERS ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void callers_forget(void)
{
    callers.count = callers.read = 0;
    if (callers.variables != NULL)
        g_array_set_size(callers.variables, 0);
}

void callers_capture(void)
{
    callers_forget();
    _Unwind_Backtrace(capture_caller, NULL);
}

const GArray *callers_variables(void)
{
    if (callers.variables == NULL)
        callers.variables = g_array_new(FALSE, FALSE, sizeof(DataObject));
    for (; callers.read < callers.count; callers.read++)
        function_add_variables_at(callers.code[callers.read], callers.registers[callers.read], callers.variables);
    return callers.variables;
}

bool callers_hold(uintptr_t address)
{
    return address - (uintptr_t)callers.registers < sizeof callers.registers;
}
