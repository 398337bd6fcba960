#include "sim/input/symbols/modules.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <link.h>
#include <string.h>

/* Only what is in the file itself: the standard search would ask servers. */
static int find_no_debuginfo(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                             G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                             G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                             G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
    return -1;
}

Dwfl_Module *module_at(uintptr_t address)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debuginfo};
    static Dwfl *session;
    if (session == NULL)
        session = dwfl_begin(&callbacks);
    Dl_info symbol;
    struct link_map *loaded = NULL;
    if (dladdr1((const void *)address, &symbol, (void **)&loaded, RTLD_DL_LINKMAP) == 0)
        return NULL;
    static GHashTable *reported;
    if (reported == NULL)
        reported = g_hash_table_new(NULL, NULL);
    gpointer module = NULL;
    if (!g_hash_table_lookup_extended(reported, loaded, NULL, &module)) {
        const char *path = *loaded->l_name != '\0' ? loaded->l_name : "/proc/self/exe";
        dwfl_report_begin_add(session);
        module = dwfl_report_elf(session, symbol.dli_fname, path, -1, loaded->l_addr, true);
        dwfl_report_end(session, NULL, NULL);
        g_hash_table_insert(reported, loaded, module);
    }
    return module;
}

const char *module_source_path(Dwarf_Die *unit, const char *file)
{
    static char *here;
    if (here == NULL)
        here = g_get_current_dir();
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *base = g_canonicalize_filename(folder != NULL ? folder : ".", here);
    g_autofree char *path = g_canonicalize_filename(file, base);
    return g_intern_string(g_str_has_prefix(path, here) && path[strlen(here)] == '/' ? path + strlen(here) + 1 : path);
}

CodeLine module_line_at(uintptr_t address)
{
    Dwfl_Module *module = module_at(address);
    Dwfl_Line *row = module != NULL ? dwfl_module_getsrc(module, address) : NULL;
    CodeLine found = {0};
    const char *file = row != NULL ? dwfl_lineinfo(row, NULL, &found.line, &found.column, NULL, NULL) : NULL;
    if (file == NULL || found.line == 0)
        return (CodeLine){0};
    found.file = module_source_path(dwfl_linecu(row), file);
    return found;
}
