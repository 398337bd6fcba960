#include "tests/support/step_programs.h"

/* libstep for a real MPI brings the sanitizer's runtime, which must be loaded first. */
const char *flags_for(G_GNUC_UNUSED const char *mode)
{
#ifdef __SANITIZE_ADDRESS__
    if (*mode != '\0')
        return "-fsanitize=address,undefined";
#endif
    return "";
}

void build_program(const char *mode, const char *source, const char *name)
{
    const bool is_c = g_str_has_suffix(source, ".c");
    g_autofree char *path = g_build_filename(REGSIM_SOURCE, source, NULL);
    g_autofree char *text = source_tree_text(source);
    /* smpif90 writes beside its input. */
    g_autofree char *copy = g_path_get_basename(source);
    scratch_write(copy, text);
    g_auto(Command) built =
        regsim("%s %s -O2 %s '%s' -o %s %s", is_c ? "cc" : "fc", mode, is_c ? "-Wall -Wextra -Wconversion -Werror" : "",
               is_c ? path : copy, name, flags_for(mode));
    if (built.status != 0)
        fail_msg("%s", built.err);
}

const Misuse misuses[] = {
    {"call_before_init", "STEP_GET_RANK: this comes before STEP_INIT_C_ORDER"},
    {"end_another_construct",
     "STEP_CONSTRUCT_END: this ends a STEP_MASTER, but the innermost construct is a STEP_PARALLEL_DO"},
    {"end_nothing", "STEP_CONSTRUCT_END: no construct has begun"},
    {"give_an_unknown_type", "STEP_INIT_ARRAYREGIONS: 13 is an unknown type"},
    {"give_too_many_chunks", "STEP_COMPUTE_LOOPSLICES: 4097 chunks are more than the 4096"},
    {"give_more_chunks_than_ranks", "STEP_SET_RECVREGIONS: chunk k runs on rank k"},
    {"declare_different_regions", "and another rank declare different regions"},
    {"make_different_calls", "makes this call where another rank makes a different one"},
    {"take_the_maximum_of_complex_numbers", "STEP_INITREDUCTION: complex numbers have no maximum"},
    {"forget_the_reduction", "STEP_CONSTRUCT_END: a STEP_INITREDUCTION still lacks"},
    {NULL, NULL},
};
