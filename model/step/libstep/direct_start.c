/* Linked into what `regsim cc` builds. That is a shared object, and would crash if it were started by itself. */
#include <unistd.h>

__attribute__((used, section(".interp"))) static const char loader[] = DYNAMIC_LINKER;

_Noreturn void regsim_direct_start(void);

void regsim_direct_start(void)
{
    static const char message[] =
        "error: this program was built for 'regsim exec'; run it with that, or build it with --mpi for mpirun\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(2);
}
