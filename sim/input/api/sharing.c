#include "sim/input/api/sharing.h"

#include "sim/input/symbols/elf_file.h"

/* In each pattern, the first group is the name that the program's source uses. */

static const char c_functions[] =
    "^(?:__isoc\\d\\d_|__sysv_|__xpg_|__)?("
    /* Those of private/, in a program that was linked without it */
    "s?rand|s?random|initstate|setstate|[delnmjs]rand48|seed48|lcong48|strtok|h(?:create|search|destroy)|"
    "gmtime|localtime|asctime|ctime|"
    /* Settings of the process */
    "(?:set|put|unset|clear)env|f?chdir|chroot|umask|setlocale|uselocale|textdomain|setrlimit|mallopt|nice|"
    "fe(?:setround|setenv|setmode|updateenv|holdexcept|enableexcept|disableexcept|testexcept|raiseexcept)|"
    "signal|sigaction|sigprocmask|pthread_sigmask|sigaltstack|u?alarm|setitimer|"
    "on_exit|(?:cxa_)?at_quick_exit|pthread_atfork|pthread_key_create|tss_create|openlog|register_printf_\\w+|"
    /* The standard streams */
    "stdin|v?w?scanf|getw?char(?:_unlocked)?|gets|getpass|freopen|dup[23]|fcloseall|"
    /* Results and positions that last until the next call */
    "signgam|q?[ef]cvt|l64a|strfry|tmpnam|mblen|mbtowc|wctomb|getdate|localeconv|inet_ntoa|ether_(?:ntoa|aton)|"
    "ttyname|ptsname|getlogin|cuserid|ctermid|strsignal|re_comp|getusershell|"
    "f?get(?:pw|gr|sp|sg|host|net|proto|serv|rpc|alias|fs|mnt|tty|utx?|netgr)(?:ent|nam|[ug]?id|line|spec|file|by[a-z]+"
    "2?)"
    ")(?:64|_chk)?$";

static const char fortran_procedures[] =
    "^(?:_gfortran_(?:st_)?|__ieee_[a-z]+_MOD_)("
    "open|read|fgetc?|fputc|fseek|chdir|umask|signal|alarm|dtime|set_fpe|ieee_set_[a-z]+(?:_mode)?|"
    /* Likewise those of private/ */
    "a?random_(?:r\\d+|seed|init)|[is]?rand)(?:_\\w+)?$";

/* These have no state but what is listed above, or know of ranks. */
static const char known_libraries[] =
    "^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\\+\\+|gfortran|quadmath|(a|ub)san|simgrid|step-smpi))\\.so";

static const char mpi_communication[] =
    "(?i)^p?mpi_(?!(init|init_thread|initialized|finalized?|abort|comm_(world|rank|size)|wtime|wtick)_?$)";

static void add_once(GPtrArray *names, char *taken)
{
    if (g_ptr_array_find_with_equal_func(names, taken, g_str_equal, NULL))
        g_free(taken);
    else
        g_ptr_array_add(names, taken);
}

/* NULL if it doesn't match. */
static char *name_in_source(const char *pattern, const char *symbol)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, symbol, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *shared_procedure(const char *program, const char *symbol)
{
    g_autofree char *name = name_in_source(fortran_procedures, symbol);
    g_autofree char *wrapper = g_strconcat("__wrap_", symbol, NULL);
    if (name == NULL || elf_file_has(program, ELF_EXPORTS, wrapper))
        return NULL;
    return g_ascii_strup(g_regex_match_simple("random_r", name, 0, 0) ? "random_number" : name, -1);
}

static void add_other_libraries(GPtrArray *names, const char *program)
{
    g_autoptr(GPtrArray) libraries = elf_file_names(program, ELF_LIBRARIES);
    for (guint i = 0; i < libraries->len; i++)
        if (!g_regex_match_simple(known_libraries, libraries->pdata[i], G_REGEX_RAW, 0))
            add_once(names, g_filename_display_name(libraries->pdata[i]));
}

void sharing_warn(const char *program, GPtrArray *warnings)
{
    g_autoptr(GPtrArray) imports = elf_file_names(program, ELF_IMPORTS);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < imports->len; i++) {
        char *name = name_in_source(c_functions, imports->pdata[i]);
        name = name != NULL ? name : shared_procedure(program, imports->pdata[i]);
        if (name != NULL)
            add_once(names, name);
    }
    add_other_libraries(names, program);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(warnings, g_strdup_printf("the ranks share the state of %s, which on a real MPI each has for "
                                                  "itself",
                                                  (const char *)names->pdata[i]));
}

bool sharing_includes_mpi(const char *program)
{
    g_autoptr(GPtrArray) imports = elf_file_names(program, ELF_IMPORTS);
    g_autoptr(GPtrArray) users = g_ptr_array_new_with_free_func(g_free);
    add_other_libraries(users, program);
    for (guint i = 0; i < imports->len; i++)
        if (g_regex_match_simple(mpi_communication, imports->pdata[i], G_REGEX_RAW, 0))
            return true;
    return users->len > 0;
}
