#include <pupc.h>
#include <step_api.h>

int main(void)
{
    STEP_INIT_C_ORDER();
    const unsigned tag = pupc_create_event("mark", "%d");
    pupc_event_start(tag, 0);
    const int before = pupc_control(0);
    pupc_event_atomic(tag, 100);
    pupc_control(before);
    pupc_event_atomic(tag, 7);
    pupc_event_end(tag, 0);
    STEP_FINALIZE();
    return 0;
}
