/*
 * The C library keeps some state once for a process, and under `regsim exec` all ranks are one process. So `regsim cc`
 * links these functions into the program, where their state is among the globals of which each rank has a copy.
 */
#pragma once

/* A program's own function of the same name comes first. */
#define PRIVATE __attribute__((weak))
