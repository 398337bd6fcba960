/* A libFuzzer target: whatever the text, the front end accepts it or gives an error. */
#include "model/eval/instance.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(size > 0 ? (const char *)data : "", (gssize)size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse("fuzz.scn", text, &error);
    g_autoptr(Instance) instance = scenario != NULL ? instance_new(scenario, 4, NULL, &error) : NULL;
    const bool accepted = instance != NULL && instance_drop_values(instance, &error);
    if (accepted == (error != NULL) || (error != NULL && !g_utf8_validate(error->message, -1, NULL)))
        abort();
    return 0;
}
