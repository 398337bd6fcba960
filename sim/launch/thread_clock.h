/*
 * SMPI reads the thread's processor time on its way into and out of every MPI call, even if that time is not to be
 * simulated. Those are system calls, and take a fifth of a run that is mostly messages.
 */
#pragma once

/* From now on SMPI reads it only under smpi/simulate-computation. Not for a program that may time samples of itself. */
void thread_clock_spare(void);
