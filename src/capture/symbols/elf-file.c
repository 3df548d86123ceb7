#include "capture/symbols/elf-file.h"

#include "capture/symbols/ranges.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_FOLDER "/usr/lib/debug"

struct ElfFile {
  Elf *binary, *separate;
  Dwarf *dwarf;
  GArray *symbols; /* of AddressRange, whose value is the offset of its name */
  Elf *symbols_owner;
  gsize names_section;
};

/* The file is read, not mapped, since a mapped file that is cut short would crash us. libdw's own search is left out
 * too, since it asks debuginfod servers. */
static Elf *begin_elf(int descriptor) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
  if (elf_kind(elf) == ELF_K_ELF)
    return elf;
  elf_end(elf);
  return NULL;
}

/* libdw reads past the end of a section of strings whose last has no terminator. */
static gboolean has_whole_strings(Elf *elf) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
    const Elf_Data *data = name && g_str_has_suffix(name, "_str") ? elf_getdata(section, NULL) : NULL;
    if (data && data->d_buf && data->d_size > 0 && ((const char *)data->d_buf)[data->d_size - 1] != '\0')
      return FALSE;
  }
  return TRUE;
}

static Dwarf *begin_dwarf(Elf *elf) {
  Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
  if (dwarf && !has_whole_strings(elf))
    g_clear_pointer(&dwarf, dwarf_end);
  return dwarf;
}

static int open_for_reading(const char *path) {
  return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static gboolean is_debug_file_of(Elf *candidate, Elf *binary) {
  const void *wanted = NULL;
  const void *found = NULL;
  gssize bytes = dwelf_elf_gnu_build_id(binary, &wanted);
  if (bytes > 0)
    return dwelf_elf_gnu_build_id(candidate, &found) == bytes && memcmp(wanted, found, bytes) == 0;
  GElf_Word checksum = 0;
  gsize length = 0;
  const char *contents = elf_rawfile(candidate, &length);
  return contents && dwelf_elf_gnu_debuglink(binary, &checksum) &&
         crc32_z(0, (const Bytef *)contents, length) == checksum;
}

/* The places in which GDB looks. */
static GPtrArray *list_debug_paths(Elf *binary, const char *path) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  const guint8 *id = NULL;
  gssize id_bytes = dwelf_elf_gnu_build_id(binary, (const void **)&id);
  if (id_bytes > 0) {
    GString *by_id = g_string_new(DEBUG_FOLDER "/.build-id/");
    for (gssize i = 0; i < id_bytes; i++)
      g_string_append_printf(by_id, i == 0 ? "%02x/" : "%02x", id[i]);
    g_ptr_array_add(paths, g_string_free(g_string_append(by_id, ".debug"), FALSE));
  }
  const char *link = dwelf_elf_gnu_debuglink(binary, &(GElf_Word){0});
  if (link) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(paths, g_build_filename(DEBUG_FOLDER, folder, link, NULL));
  }
  return paths;
}

/* Returns whether it has such a table. */
static gboolean read_symbols(ElfFile *file, Elf *elf, GElf_Word table_type) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    Elf_Data *table =
        gelf_getshdr(section, &header) && header.sh_type == table_type ? elf_getdata(section, NULL) : NULL;
    /* Asking for one name reads them all, while the file is open. */
    if (!table || !elf_strptr(elf, header.sh_link, 0))
      continue;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
        ranges_add(file->symbols, symbol.st_value, symbol.st_value + symbol.st_size, symbol.st_name);
    }
    file->symbols_owner = elf;
    file->names_section = header.sh_link;
    return TRUE;
  }
  return FALSE;
}

static void read_separate_file(ElfFile *file, const char *path) {
  g_autoptr(GPtrArray) paths = list_debug_paths(file->binary, path);
  for (guint i = 0; i < paths->len && !file->separate; i++) {
    int descriptor = open_for_reading(paths->pdata[i]);
    if (descriptor < 0)
      continue;
    Elf *elf = begin_elf(descriptor);
    file->dwarf = elf && is_debug_file_of(elf, file->binary) ? begin_dwarf(elf) : NULL;
    if (file->dwarf) {
      file->separate = elf;
      read_symbols(file, elf, SHT_SYMTAB);
      elf_cntl(elf, ELF_C_FDDONE);
    } else {
      elf_end(elf);
    }
    close(descriptor);
  }
}

static ElfFile *read_file(int descriptor, const char *path) {
  Elf *binary = begin_elf(descriptor);
  if (!binary)
    return NULL;
  ElfFile *file = g_new(ElfFile, 1);
  *file = (ElfFile){.binary = binary, .dwarf = begin_dwarf(binary), .symbols = ranges_new()};
  if (!file->dwarf)
    read_separate_file(file, path);
  if (!file->symbols_owner && !read_symbols(file, binary, SHT_SYMTAB))
    read_symbols(file, binary, SHT_DYNSYM);
  ranges_sort(file->symbols);
  elf_cntl(binary, ELF_C_FDDONE);
  return file;
}

static gboolean is_version(int descriptor, const WireFileVersion *version) {
  struct stat status = {0};
  fstat(descriptor, &status);
  WireFileVersion found = wire_file_version(&status);
  return memcmp(&found, version, sizeof found) == 0;
}

ElfFile *elf_file_open(const char *path, const WireFileVersion *version) {
  int descriptor = open_for_reading(path);
  if (descriptor < 0)
    return NULL;
  ElfFile *file = read_file(descriptor, path);
  /* Asking last also catches a change during the reading. */
  if (!is_version(descriptor, version))
    g_clear_pointer(&file, elf_file_free);
  close(descriptor);
  return file;
}

void elf_file_free(ElfFile *file) {
  dwarf_end(file->dwarf);
  elf_end(file->separate);
  elf_end(file->binary);
  g_array_unref(file->symbols);
  g_free(file);
}

const char *elf_file_find_symbol(const ElfFile *file, guint64 address) {
  const AddressRange *symbol = ranges_find(file->symbols, address);
  return symbol ? elf_strptr(file->symbols_owner, file->names_section, symbol->value) : NULL;
}

Dwarf *elf_file_get_dwarf(const ElfFile *file) {
  return file->dwarf;
}
