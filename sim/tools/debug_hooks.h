/* Empty functions for a debugger to break on. The table is valid at each; an end still sees what is ending. */
#pragma once

#define DEBUG_HOOKS(X)          \
    X(regsim_bp_start)          \
    X(ompd_bp_thread_begin)     \
    X(ompd_bp_thread_end)       \
    X(ompd_bp_parallel_begin)   \
    X(ompd_bp_parallel_end)     \
    X(regsim_bp_line)           \
    X(regsim_bp_transfer_begin) \
    X(regsim_bp_transfer_end)   \
    X(regsim_bp_violation)

#define DECLARE_HOOK(name) void name(void);
DEBUG_HOOKS(DECLARE_HOOK)
