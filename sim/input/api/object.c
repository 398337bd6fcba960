#include "sim/input/api/object.h"

#include <dlfcn.h>
#include <link.h>

static const struct link_map *map_of(void *handle)
{
    const struct link_map *map = NULL;
    dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map);
    return map;
}

/* 0 if there is no such entry. */
static size_t value_of(const struct link_map *map, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = map->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_un.d_val;
}

/* The dynamic linker turns some of the offsets into addresses, and leaves others. */
static const void *address_of(const struct link_map *map, Elf64_Sxword tag)
{
    const size_t value = value_of(map, tag);
    return (const void *)(value < map->l_addr ? map->l_addr + value : value);
}

static void add_imports(GPtrArray *names, const struct link_map *map, Elf64_Sxword table, Elf64_Sxword size)
{
    const Elf64_Rela *relocations = address_of(map, table);
    const Elf64_Sym *symbols = address_of(map, DT_SYMTAB);
    const char *texts = address_of(map, DT_STRTAB);
    const size_t count = value_of(map, size) / sizeof(Elf64_Rela);
    for (size_t i = 0; i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        if (symbol->st_shndx == SHN_UNDEF && symbol->st_name != 0)
            g_ptr_array_add(names, (char *)texts + symbol->st_name);
    }
}

GPtrArray *object_imports(void *handle)
{
    GPtrArray *names = g_ptr_array_new();
    add_imports(names, map_of(handle), DT_RELA, DT_RELASZ);
    add_imports(names, map_of(handle), DT_JMPREL, DT_PLTRELSZ);
    return names;
}

GPtrArray *object_libraries(void *handle)
{
    const struct link_map *map = map_of(handle);
    GPtrArray *names = g_ptr_array_new();
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            g_ptr_array_add(names, (char *)address_of(map, DT_STRTAB) + entry->d_un.d_val);
    return names;
}

const Destructor *object_destructors(void *handle, size_t *count)
{
    *count = value_of(map_of(handle), DT_FINI_ARRAYSZ) / sizeof(Destructor);
    return address_of(map_of(handle), DT_FINI_ARRAY);
}
