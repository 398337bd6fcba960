#pragma once

/* Runs the same command in gdb, without its first --gdb. Returns an exit status if gdb can't be started. */
int debugger_start(char *const *arguments);
