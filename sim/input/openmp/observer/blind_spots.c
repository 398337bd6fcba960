/* A function's relocations name all that it may call. The link keeps them for this. */
#include "sim/input/openmp/observer/blind_spots.h"

#include "sim/input/openmp/observer/findings.h"
#include "sim/input/openmp/plugin/mark.h"
#include "sim/input/openmp/stream.h"
#include "sim/input/symbols/calls.h"
#include "sim/input/symbols/elf_file.h"

#include <dlfcn.h>
#include <string.h>

#define MARK_OF_INSTRUMENTATION "__sanitizer_cov_trace_pc"

/* These touch none of the program's data, or only to print it. */
#define HARMLESS_LIBRARIES "^(libm|libmvec|libquadmath|libgcc_s|ld-linux.*)\\.so|^" OBSERVER_LIBRARY
#define HARMLESS_FUNCTIONS                                                                                     \
    "^(_*(v?f?printf|f?put[sc]|putchar|fflush|perror|fopen|fclose|exit|Exit|abort|assert_fail|errno_location|" \
    "stack_chk_fail|l*abs|l*div|ldexp|isnan|isinf|finite|copysign|ato(i|l+|f)|sysconf|"                        \
    "getenv|getpid|tolower|"                                                                                   \
    "toupper|ctype_\\w+|tls_get_addr|dynamic_cast|gxx_personality_v0|cxa_\\w+|sched_getcpu)f?(_chk)?|"         \
    "_Z(n[wa]|d[la]|St\\d+__throw|St9terminate|NSt8ios_base|"                                                  \
    "NKSt5ctype|NSt9basic_ios|NSt6chrono|NSaI).*|"                                                             \
    "_gfortran_(.*stop_.*|(os|runtime)_error.*|pow_.*|exit_.*|abort|size\\d|associated|"                       \
    "flush_.*|ieee_.*|selected_.*))$"
/* Of the system's other functions, these write the program's data with no access beside them that is seen. */
#define WRITING_FUNCTIONS                                                                                   \
    "^(\\w*scanf|vsn?printf|strtok|strsep|strncat|stpncpy|memccpy|wmem(cpy|move|set)|wcs\\w*c(py|at)|swab|" \
    "_*get(line|delim)|pread(64)?|readv|jrand48|\\w+_r|"                                                    \
    "_gfortran_(?!random_seed)\\w+_([ircls]\\d+|char\\d?))$"
#define SYSTEM_LIBRARIES "^(libc|libstdc\\+\\+|libgfortran)\\.so"

enum { FUNCTIONS_NAMED = 6 };

uintptr_t blind_spots_recent[2][RECENT_FUNCTIONS];
static GHashTable *entered[2]; /* by whether in a region */

void blind_spots_remember(uintptr_t code)
{
    IN_OBSERVER;
    blind_spots_recent[observer.is_parallel][code % RECENT_FUNCTIONS] = code;
    if (entered[observer.is_parallel] == NULL)
        entered[observer.is_parallel] = g_hash_table_new(NULL, NULL);
    g_hash_table_add(entered[observer.is_parallel], GSIZE_TO_POINTER(code));
}

static bool is_instrumented(const LinkedFunction *function)
{
    for (guint i = 0; i < function->callees->len; i++)
        if (strcmp(((const LinkedFunction *)function->callees->pdata[i])->name, MARK_OF_INSTRUMENTATION) == 0)
            return true;
    return false;
}

/* Where the callee is, if its accesses go unseen; else NULL. */
static const char *unseen_in(const LinkedFunction *callee)
{
    if (callee->callees != NULL) {
        const bool is_compilers =
            g_regex_match_simple("^(__[a-z]+\\d$|__[a-z]+[sdtx][fic]\\w*$|atexit$|_ZT[hvW])", callee->name, 0, 0);
        return is_compilers || is_instrumented(callee) ? NULL : "code that was compiled without 'regsim instrument'";
    }
    Dl_info found;
    if (g_regex_match_simple(HARMLESS_FUNCTIONS, callee->name, 0, 0) ||
        dladdr(dlsym(RTLD_DEFAULT, callee->name), &found) == 0)
        return NULL;
    g_autofree char *library = g_path_get_basename(found.dli_fname);
    return g_regex_match_simple(HARMLESS_LIBRARIES, library, 0, 0) ||
                   elf_file_has(found.dli_fname, ELF_IMPORTS, MARK_OF_INSTRUMENTATION)
               ? NULL
               : g_intern_string(library);
}

/* Without its parameters and its templates' arguments. */
static char *readable_name(const char *symbol)
{
    char *(*demangle)(const char *, char *, size_t *, int *) = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    g_autofree char *whole =
        demangle != NULL && g_str_has_prefix(symbol, "_Z") ? demangle(symbol, NULL, NULL, NULL) : NULL;
    g_autoptr(GRegex) details =
        g_regex_new("(?<!operator|operator<)<(?:[^<>]++|(?R))*+> ?|\\(.*|__cxx11::|^_gfortran_", G_REGEX_RAW, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(details, whole ?: symbol, -1, 0, "", 0, NULL);
    return g_strdup(strstr(name, "& ") != NULL ? strstr(name, "& ") + 2 : name);
}

static gboolean writes(G_GNUC_UNUSED gpointer name, gpointer symbol, G_GNUC_UNUSED gpointer unused)
{
    return g_regex_match_simple(WRITING_FUNCTIONS, symbol, 0, 0);
}

/* `names` leads from each function's readable name to its symbol. */
static gboolean report_place(gpointer place, gpointer names, gpointer is_parallel)
{
    const bool is_system = g_regex_match_simple(SYSTEM_LIBRARIES, place, 0, 0);
    if (is_system && is_parallel == NULL)
        return FALSE;
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    g_autoptr(GString) list = g_string_new(NULL);
    int count = 0;
    for (const GList *name = sorted; name != NULL && count <= FUNCTIONS_NAMED; name = name->next, count++)
        g_string_append_printf(list, "%s%s", count > 0 ? ", " : "",
                               count < FUNCTIONS_NAMED ? (const char *)name->data : "...");
    findings_note(is_parallel != NULL && (!is_system || g_hash_table_find(names, writes, NULL) != NULL),
                  "%s code calls %s (%s), whose reads and writes are not seen",
                  is_parallel != NULL ? "parallel" : "serial", (const char *)place, list->str);
    return FALSE;
}

static void add_unseen(GTree *by_place, const LinkedFunction *function)
{
    const char *place = unseen_in(function);
    if (place == NULL)
        return;
    if (g_tree_lookup(by_place, place) == NULL)
        g_tree_insert(by_place, (gpointer)place, g_hash_table_new(g_str_hash, g_str_equal));
    g_hash_table_insert(g_tree_lookup(by_place, place), readable_name(function->name), (gpointer)function->name);
}

static void report(bool is_parallel)
{
    g_autoptr(GTree) by_place = g_tree_new((GCompareFunc)strcmp);
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) codes = entered[is_parallel] != NULL ? g_hash_table_get_keys(entered[is_parallel]) : NULL;
    for (const GList *code = codes; code != NULL; code = code->next) {
        const LinkedFunction *function = calls_function_at(GPOINTER_TO_SIZE(code->data));
        if (function == NULL) {
            findings_note(
                is_parallel,
                "some %s code was stripped, or linked without 'regsim instrument', so what it does is unknown",
                is_parallel ? "parallel" : "serial");
            continue;
        }
        add_unseen(by_place, function);
        for (guint i = 0; i < function->callees->len; i++)
            if (g_hash_table_add(judged, function->callees->pdata[i]))
                add_unseen(by_place, function->callees->pdata[i]);
    }
    g_tree_foreach(by_place, report_place, GINT_TO_POINTER(is_parallel));
}

void blind_spots_report(void)
{
    report(true);
    report(false);
    if (!elf_file_has("/proc/self/exe", ELF_IMPORTS, PLUGIN_MARK))
        findings_note(false, "regsim has no plugin for the compiler that built this, so structures that calls take or "
                             "return by value are not seen, nor Fortran's short copies");
    if (observer.has_stray_code)
        findings_note(
            true, "some of the program's code ran on a library's thread, or in a signal handler, and was not followed");
}
