#include "sim/input/symbols/calls.h"

#include "sim/input/symbols/address_tree.h"
#include "sim/input/symbols/modules.h"

#include <gelf.h>
#include <string.h>

static GTree *by_end; /* LinkedFunction */

static LinkedFunction *function_around(uintptr_t address)
{
    LinkedFunction *function = address_tree_above(by_end, address);
    return function != NULL && function->start <= address ? function : NULL;
}

/* By symbol number; NULL for what is no function. Other names of one function give the same. */
static GPtrArray *read_functions(Elf *elf, Elf_Scn *table, uintptr_t bias)
{
    GPtrArray *functions = g_ptr_array_new();
    GElf_Shdr header;
    GElf_Sym symbol;
    gelf_getshdr(table, &header);
    for (int i = 0; gelf_getsym(elf_getdata(table, NULL), i, &symbol) != NULL; i++) {
        const bool is_defined = symbol.st_shndx != SHN_UNDEF;
        const bool is_function = GELF_ST_TYPE(symbol.st_info) == STT_FUNC && (!is_defined || symbol.st_size > 0);
        LinkedFunction *function = is_function && is_defined ? function_around(symbol.st_value + bias) : NULL;
        if (is_function && function == NULL) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            function = g_new(LinkedFunction, 1);
            *function =
                (LinkedFunction){g_strndup(name, strcspn(name, "@")), symbol.st_value + bias,
                                 symbol.st_value + bias + symbol.st_size, is_defined ? g_ptr_array_new() : NULL};
            if (is_defined)
                g_tree_insert(by_end, GSIZE_TO_POINTER(function->end), function);
        }
        g_ptr_array_add(functions, function);
    }
    return functions;
}

static void read_module(Dwfl_Module *module)
{
    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(module, &bias);
    g_autoptr(GPtrArray) functions = NULL;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section != NULL; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        GElf_Shdr target;
        if (gelf_getshdr(section, &header) == NULL || header.sh_type != SHT_RELA ||
            (header.sh_flags & SHF_ALLOC) != 0 || gelf_getshdr(elf_getscn(elf, header.sh_info), &target) == NULL ||
            (target.sh_flags & SHF_EXECINSTR) == 0)
            continue;
        if (functions == NULL)
            functions = read_functions(elf, elf_getscn(elf, header.sh_link), bias);
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(data, i, &relocation) != NULL; i++) {
            const size_t symbol = GELF_R_SYM(relocation.r_info);
            LinkedFunction *callee = symbol < functions->len ? functions->pdata[symbol] : NULL;
            const LinkedFunction *caller = callee != NULL ? function_around(relocation.r_offset + bias) : NULL;
            if (caller != NULL)
                g_ptr_array_add(caller->callees, callee);
        }
    }
}

const LinkedFunction *calls_function_at(uintptr_t address)
{
    static GHashTable *read;
    if (read == NULL) {
        read = g_hash_table_new(NULL, NULL);
        by_end = address_tree_new();
    }
    Dwfl_Module *module = module_at(address);
    if (module != NULL && g_hash_table_add(read, module))
        read_module(module);
    return function_around(address);
}
