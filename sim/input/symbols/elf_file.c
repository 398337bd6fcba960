#include "sim/input/symbols/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* Of the item at that position in the section; NULL if it is not wanted. False past the last. */
static bool name_at(Elf *elf, Elf_Scn *section, guint strings, ElfNames kind, int position, const char **name)
{
    GElf_Sym symbol;
    GElf_Dyn tag;
    Elf_Data *data = elf_getdata(section, NULL);
    if (kind == ELF_LIBRARIES ? gelf_getdyn(data, position, &tag) == NULL
                              : gelf_getsym(data, position, &symbol) == NULL)
        return false;
    const bool is_wanted =
        kind == ELF_LIBRARIES ? tag.d_tag == DT_NEEDED : (symbol.st_shndx == SHN_UNDEF) == (kind == ELF_IMPORTS);
    *name = is_wanted ? elf_strptr(elf, strings, kind == ELF_LIBRARIES ? tag.d_un.d_val : symbol.st_name) : NULL;
    return true;
}

GPtrArray *elf_file_names(const char *path, ElfNames kind)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return names;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    GElf_Shdr header;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section != NULL; section = elf_nextscn(elf, section)) {
        if (gelf_getshdr(section, &header) == NULL ||
            header.sh_type != (kind == ELF_LIBRARIES ? SHT_DYNAMIC : SHT_DYNSYM))
            continue;
        const char *name = NULL;
        for (int i = 0; name_at(elf, section, header.sh_link, kind, i, &name); i++)
            if (name != NULL)
                g_ptr_array_add(names, g_strdup(name));
    }
    elf_end(elf);
    close(file);
    return names;
}

bool elf_file_has(const char *path, ElfNames kind, const char *name)
{
    g_autoptr(GPtrArray) names = elf_file_names(path, kind);
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}
