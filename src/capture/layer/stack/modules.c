#include "capture/layer/stack/modules.h"

#include "capture/layer/intern.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Linux adds this to the path of a mapped file that was deleted or replaced. */
#define DELETED_MARK " (deleted)"

typedef struct {
  guintptr start, end; /* of the segment that holds its code */
  guintptr bias;       /* from an address in the file to one in memory */
  guint32 number;      /* of its WIRE_MODULE */
} Module;

static struct {
  Module *modules;
  gsize count;
  guint64 unloads; /* the dynamic linker's count of them */
} known;

/* The module comes with the address that is sought as its `start`. */
static int find_segment(struct dl_phdr_info *object, size_t size, void *data) {
  Module *module = data;
  for (guint i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    guintptr start = object->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_LOAD && module->start - start < segment->p_memsz) {
      *module = (Module){.start = start, .end = start + segment->p_memsz, .bias = object->dlpi_addr};
      return TRUE;
    }
  }
  return FALSE;
}

/* The dynamic linker's name for it may be relative, and stays the same when the file is replaced. The kernel's does
 * neither. */
static void read_mapped_path(guintptr address, char *path, gsize room) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps)
    return;
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
    char *rest = line;
    guintptr start = strtoull(rest, &rest, 16);
    guintptr end = strtoull(rest + 1, &rest, 16);
    if (address < start || address >= end)
      continue;
    const char *name = strchr(rest, '/');
    if (name)
      snprintf(path, room, "%.*s", (int)strcspn(name, "\n"), name);
    break;
  }
  free(line);
  fclose(maps);
}

static guint32 send_file(guintptr address) {
  /* It is too large for a small stack, and the lock guards it. */
  static WireModule file;
  file = (WireModule){0};
  read_mapped_path(address, file.path, sizeof file.path);
  char *mark = file.path + MAX(strlen(file.path), strlen(DELETED_MARK)) - strlen(DELETED_MARK);
  struct stat status;
  if (strcmp(mark, DELETED_MARK) == 0)
    *mark = '\0';
  else if (stat(file.path, &status) == 0)
    file.version = wire_file_version(&status);
  return intern(WIRE_MODULE, &file, offsetof(WireModule, path) + strlen(file.path));
}

static gboolean describe(guintptr address, Module *module) {
  *module = (Module){.start = address};
  if (!dl_iterate_phdr(find_segment, module))
    return FALSE;
  module->number = send_file(module->start);
  return TRUE;
}

static const Module *find_module(guintptr address) {
  for (gsize i = 0; i < known.count; i++) {
    if (address >= known.modules[i].start && address < known.modules[i].end)
      return &known.modules[i];
  }
  Module module;
  Module *grown = describe(address, &module) ? reallocarray(known.modules, known.count + 1, sizeof module) : NULL;
  if (!grown)
    return NULL;
  known.modules = grown;
  grown[known.count] = module;
  return &grown[known.count++];
}

gboolean modules_locate(guintptr address, WireFrame *frame) {
  const Module *module = find_module(address);
  if (module)
    *frame = (WireFrame){.module = module->number, .offset = address - module->bias};
  return module != NULL;
}

static int count_unloads(struct dl_phdr_info *object, size_t size, void *unloads) {
  *(guint64 *)unloads = object->dlpi_subs;
  return TRUE;
}

gboolean modules_drop_unloaded(void) {
  guint64 unloads_before = known.unloads;
  dl_iterate_phdr(count_unloads, &known.unloads);
  if (known.unloads == unloads_before)
    return FALSE;
  gsize count_before = known.count;
  known.count = 0;
  for (gsize i = 0; i < count_before; i++) {
    Module then = known.modules[i];
    Module now;
    if (describe(then.start, &now) && now.number == then.number && now.bias == then.bias)
      known.modules[known.count++] = then;
  }
  return known.count < count_before;
}

void modules_forget(void) {
  known.count = 0;
}
