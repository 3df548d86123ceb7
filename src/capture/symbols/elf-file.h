/* An executable or library on disk, with the separate file that may hold its debug information. */
#pragma once

#include "capture/wire.h"

#include <elfutils/libdw.h>

typedef struct ElfFile ElfFile;

/* Returns NULL unless the file is still that version. It never uses the network. */
ElfFile *elf_file_open(const char *path, const WireFileVersion *version);
void elf_file_free(ElfFile *file);

/* The symbol of the function that holds the address, or NULL. */
const char *elf_file_find_symbol(const ElfFile *file, guint64 address);
/* NULL without debug information. */
Dwarf *elf_file_get_dwarf(const ElfFile *file);
