/* SimGrid calls these two through the dynamic linker, which finds them here first. */
#include "sim/launch/thread_clock.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <xbt/config.h>
#include <xbt/xbt_os_time.h>

typedef void (*TimerCall)(xbt_os_timer_t timer);

static bool is_spared;

void thread_clock_spare(void)
{
    is_spared = true;
}

static void do_nothing(xbt_os_timer_t timer)
{
    (void)timer;
}

static TimerCall call_for(const char *name)
{
    return is_spared && !sg_cfg_get_boolean("smpi/simulate-computation") ? do_nothing
                                                                         : (TimerCall)dlsym(RTLD_NEXT, name);
}

void xbt_os_threadtimer_start(xbt_os_timer_t timer)
{
    static TimerCall call;
    call = call != NULL ? call : call_for(__func__);
    call(timer);
}

void xbt_os_threadtimer_stop(xbt_os_timer_t timer)
{
    static TimerCall call;
    call = call != NULL ? call : call_for(__func__);
    call(timer);
}
