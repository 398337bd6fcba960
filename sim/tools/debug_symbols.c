/*
 * The hooks, and the offset and size of everything that a debugger reads. They are constants, so they serve before
 * start-up, in a core file, and without debug information.
 */
#include "model/step/runtime.h"
#include "sim/tools/debug_hooks.h"
#include "sim/tools/debug_table.h"

/* The comment keeps the compiler from folding them into one. */
#define DEFINE_HOOK(name)                                 \
    __attribute__((noinline)) void name(void)             \
    {                                                     \
        __asm__ volatile("/* " #name " */" ::: "memory"); \
    }
DEBUG_HOOKS(DEFINE_HOOK)

#define TYPE(T) const uint64_t ompd_sizeof__##T = sizeof(T)
#define ITEMS(T, member) const uint64_t ompd_access__##T##__##member = offsetof(T, member)
#define MEMBER(T, member) \
    ITEMS(T, member);     \
    const uint64_t ompd_sizeof__##T##__##member = sizeof(((T *)NULL)->member)

TYPE(DebugRoot);
MEMBER(DebugRoot, version);
MEMBER(DebugRoot, rank_count);
MEMBER(DebugRoot, ranks);
MEMBER(DebugRoot, current);
MEMBER(DebugRoot, variables);
MEMBER(DebugRoot, transfer_source);
MEMBER(DebugRoot, transfer_destination);
MEMBER(DebugRoot, transfer_bytes);
MEMBER(DebugRoot, violation);

TYPE(DebugRank);
MEMBER(DebugRank, state);
MEMBER(DebugRank, level);
MEMBER(DebugRank, team_size);
MEMBER(DebugRank, place);
MEMBER(DebugRank, constructs);
MEMBER(DebugRank, iterations);
MEMBER(DebugRank, peer);
MEMBER(DebugRank, array);
MEMBER(DebugRank, runtime);

TYPE(DebugPlace);
MEMBER(DebugPlace, file);
MEMBER(DebugPlace, line);
MEMBER(DebugPlace, last_line);

TYPE(DebugConstruct);
MEMBER(DebugConstruct, kind);
MEMBER(DebugConstruct, place);
MEMBER(DebugConstruct, team_size);

TYPE(ListedArray);
MEMBER(ListedArray, name);

TYPE(Step);
MEMBER(Step, arrays);
MEMBER(Step, pending);

TYPE(StepArray);
MEMBER(StepArray, id);
MEMBER(StepArray, state);

TYPE(Directory);
MEMBER(Directory, entries);

TYPE(DirectoryEntry);
MEMBER(DirectoryEntry, box);
MEMBER(DirectoryEntry, writers);
MEMBER(DirectoryEntry, copy_count);
ITEMS(DirectoryEntry, copies);

TYPE(HeldCopy);
MEMBER(HeldCopy, rank);
MEMBER(HeldCopy, box);

TYPE(Box);
MEMBER(Box, dims);
MEMBER(Box, range);

TYPE(Range);
MEMBER(Range, lo);
MEMBER(Range, hi);
MEMBER(Range, step);

TYPE(GArray);
MEMBER(GArray, data);
MEMBER(GArray, len);

TYPE(GPtrArray);
MEMBER(GPtrArray, pdata);
MEMBER(GPtrArray, len);
