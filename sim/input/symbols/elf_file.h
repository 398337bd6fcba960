/* What an ELF file asks of the dynamic linker, and offers it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { ELF_IMPORTS, ELF_EXPORTS, ELF_LIBRARIES } ElfNames;

/* None if it is no ELF file, or can't be read. */
GPtrArray *elf_file_names(const char *path, ElfNames kind);

bool elf_file_has(const char *path, ElfNames kind, const char *name);
