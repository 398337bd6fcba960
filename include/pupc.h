/* A program's own events, for the tool that `regsim exec --tool` has loaded. Without one, these do nothing. */
#ifndef PUPC_H
#define PUPC_H

#ifdef __cplusplus
extern "C" {
#endif

/* `description` is a printf format for the event's further arguments, or null. */
unsigned int pupc_create_event(const char *name, const char *description);

void pupc_event_start(unsigned int tag, ...);
void pupc_event_end(unsigned int tag, ...);
void pupc_event_atomic(unsigned int tag, ...);

/* Turns this rank's measurement off (0) or on, and returns the setting before. */
int pupc_control(int on);

#ifdef __cplusplus
}
#endif

#endif
