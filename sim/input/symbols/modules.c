#include "sim/input/symbols/modules.h"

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

typedef struct {
    uintptr_t address, mask; /* the search looks at only these bits */
    const char *path;
    uintptr_t bias;
} ModuleSearch;

static int search_module(struct dl_phdr_info *module, G_GNUC_UNUSED size_t size, void *data)
{
    ModuleSearch *search = data;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        const uintptr_t start = module->dlpi_addr + part->p_vaddr;
        const uintptr_t offset = (search->address - start) & search->mask;
        if (part->p_type == PT_LOAD && offset < part->p_memsz &&
            (search->mask == UINTPTR_MAX || (part->p_flags & PF_X) != 0)) {
            search->address = start + offset;
            search->path = *module->dlpi_name != '\0' ? module->dlpi_name : "/proc/self/exe";
            search->bias = module->dlpi_addr;
            return 1;
        }
    }
    return 0;
}

const char *module_path(uintptr_t address)
{
    ModuleSearch search = {.address = address, .mask = UINTPTR_MAX};
    dl_iterate_phdr(search_module, &search);
    return search.path;
}

uintptr_t modules_widen(uint32_t low_half)
{
    ModuleSearch search = {.address = low_half, .mask = UINT32_MAX};
    return low_half != 0 && dl_iterate_phdr(search_module, &search) != 0 ? search.address : 0;
}

Dwfl_Module *module_at(uintptr_t address)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debuginfo};
    static Dwfl *session;
    static GHashTable *by_bias;
    if (session == NULL) {
        session = dwfl_begin(&callbacks);
        by_bias = g_hash_table_new(NULL, NULL);
    }
    ModuleSearch search = {.address = address, .mask = UINTPTR_MAX};
    gpointer module = NULL;
    if (dl_iterate_phdr(search_module, &search) != 0 &&
        !g_hash_table_lookup_extended(by_bias, GSIZE_TO_POINTER(search.bias), NULL, &module)) {
        dwfl_report_begin_add(session);
        module = dwfl_report_elf(session, search.path, search.path, -1, search.bias, true);
        dwfl_report_end(session, NULL, NULL);
        g_hash_table_insert(by_bias, GSIZE_TO_POINTER(search.bias), module);
    }
    return module;
}

static char *here;

void modules_start(void)
{
    if (here == NULL)
        here = g_get_current_dir();
}

const char *module_source_path(Dwarf_Die *unit, const char *file)
{
    modules_start();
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
