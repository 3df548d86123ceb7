#include "capture/symbols/symbolizer.h"

#include "capture/symbols/debug-info.h"
#include "capture/symbols/elf-file.h"
#include "capture/symbols/ownership.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

struct SymbolModule {
  char *path;
  WireFileVersion version;
  const char *name; /* interned, or NULL */
  CodeOwner owner;
  gboolean was_opened;
  ElfFile *file;
  DebugInfo *debug_info;
  GHashTable *frames; /* an array of StackFrame, by offset */
};

struct Symbolizer {
  GHashTable *modules; /* by their versions and paths, as text */
  GHashTable *owners;  /* by the interned paths of source files */
};

static void module_free(gpointer data) {
  SymbolModule *module = data;
  g_hash_table_unref(module->frames);
  g_clear_pointer(&module->debug_info, debug_info_free);
  g_clear_pointer(&module->file, elf_file_free);
  g_free(module->path);
  g_free(module);
}

Symbolizer *symbolizer_new(void) {
  Symbolizer *symbolizer = g_new(Symbolizer, 1);
  *symbolizer = (Symbolizer){.modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free),
                             .owners = g_hash_table_new(NULL, NULL)};
  return symbolizer;
}

void symbolizer_free(Symbolizer *symbolizer) {
  g_hash_table_unref(symbolizer->modules);
  g_hash_table_unref(symbolizer->owners);
  g_free(symbolizer);
}

SymbolModule *symbolizer_get_module(Symbolizer *symbolizer, const char *path, const WireFileVersion *version) {
  g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s",
                                         version->inode, version->bytes, version->modified, path);
  SymbolModule *module = g_hash_table_lookup(symbolizer->modules, key);
  if (module)
    return module;
  g_autofree char *name = *path ? g_path_get_basename(path) : NULL;
  module = g_new(SymbolModule, 1);
  *module = (SymbolModule){.path = g_strdup(path),
                           .version = *version,
                           .name = g_intern_string(name),
                           .owner = name ? owner_of_path(path) : OWNER_INSTALLED,
                           .frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  g_hash_table_insert(symbolizer->modules, g_steal_pointer(&key), module);
  return module;
}

static void module_open(SymbolModule *module) {
  module->was_opened = TRUE;
  module->file = elf_file_open(module->path, &module->version);
  if (module->file && elf_file_get_dwarf(module->file))
    module->debug_info = debug_info_new(elf_file_get_dwarf(module->file));
}

/* The name as the source has it, with its namespaces and without its parameters. */
static const char *intern_plain_name(const char *symbol) {
  if (!symbol || !*symbol)
    return NULL;
  /* Compilers and linkers add such endings as ".cold", ".isra.0" and "@VERSION". */
  g_autofree char *bare = g_strndup(symbol, 1 + strcspn(symbol + 1, ".@"));
  char *demangled = cplus_demangle(bare, DMGL_AUTO | DMGL_ANSI);
  const char *name = g_intern_string(demangled ? demangled : bare);
  free(demangled);
  return name;
}

/* At least one frame, and more where functions are inlined. */
static const GArray *module_describe(SymbolModule *module, guint64 offset) {
  GArray *frames = g_hash_table_lookup(module->frames, GSIZE_TO_POINTER(offset));
  if (frames)
    return frames;
  if (!module->was_opened)
    module_open(module);
  frames = g_array_new(FALSE, TRUE, sizeof(StackFrame));
  if (module->debug_info)
    debug_info_describe(module->debug_info, offset, frames);
  g_array_set_size(frames, MAX(frames->len, 1));
  /* For a C++ function that is static or a lambda, only the symbol has the whole name. */
  StackFrame *outermost = &g_array_index(frames, StackFrame, frames->len - 1);
  const char *symbol = module->file ? elf_file_find_symbol(module->file, offset) : NULL;
  if (symbol && (!outermost->function || g_str_has_prefix(symbol, "_Z")))
    outermost->function = symbol;
  for (guint i = 0; i < frames->len; i++) {
    StackFrame *frame = &g_array_index(frames, StackFrame, i);
    frame->function = intern_plain_name(frame->function);
    frame->module = module->name;
    frame->offset = offset;
  }
  g_hash_table_insert(module->frames, GSIZE_TO_POINTER(offset), frames);
  return frames;
}

static CodeOwner get_owner(Symbolizer *symbolizer, const StackFrame *frame) {
  if (!frame->file)
    return frame->function ? owner_of_function(frame->function) : OWNER_USER;
  gpointer owner = NULL;
  if (!g_hash_table_lookup_extended(symbolizer->owners, frame->file, NULL, &owner)) {
    owner = GUINT_TO_POINTER(owner_of_path(frame->file));
    g_hash_table_insert(symbolizer->owners, (gpointer)frame->file, owner);
  }
  return GPOINTER_TO_UINT(owner);
}

static gboolean is_in(const RawFrame *frame, const char *name_prefix) {
  return frame->module && frame->module->name && g_str_has_prefix(frame->module->name, name_prefix);
}

static gboolean is_in_c_library(const RawFrame *frame) {
  return is_in(frame, "libc.so") || is_in(frame, "ld-linux");
}

/* Riffle's layers, the loader, and a sanitizer, which wraps libc's backtrace. */
static gboolean is_between_program_and_driver(const RawFrame *frame) {
  return is_in(frame, "libriffle-") || is_in(frame, "libOpenCL") || is_in(frame, "libasan") || is_in(frame, "libtsan");
}

static guint count_without_start_up(const RawFrame *frames, guint count) {
  /* The executable's _start calls the C library, which calls main. */
  if (count > 2 && frames[count - 1].module && is_in_c_library(&frames[count - 2]))
    count--;
  while (count > 0 && is_in_c_library(&frames[count - 1]))
    count--;
  return count;
}

static void append_frames(GArray *frames, const RawFrame *raw) {
  if (raw->module) {
    const GArray *described = module_describe(raw->module, raw->offset);
    g_array_append_vals(frames, described->data, described->len);
  } else {
    g_array_append_vals(frames, &(StackFrame){.function = raw->function, .file = raw->file, .line = raw->line}, 1);
  }
}

Stack *symbolizer_make_stack(Symbolizer *symbolizer, const RawFrame *raw_frames, guint count) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(StackFrame));
  guint32 site = STACK_NO_SITE;
  CodeOwner site_owner = OWNER_BINDING;
  for (const RawFrame *raw = raw_frames, *end = raw + count_without_start_up(raw, count); raw < end; raw++) {
    if (is_between_program_and_driver(raw))
      continue;
    guint first = frames->len;
    append_frames(frames, raw);
    for (guint i = first; i < frames->len; i++) {
      CodeOwner owner = get_owner(symbolizer, &g_array_index(frames, StackFrame, i));
      if (raw->module)
        owner = MAX(owner, raw->module->owner);
      if (owner < site_owner) {
        site = i;
        site_owner = owner;
      }
    }
  }
  if (frames->len == 0)
    return NULL;
  Stack *stack = g_malloc(stack_size(frames->len));
  *stack = (Stack){.count = frames->len, .site = site};
  memcpy(stack->frames, frames->data, frames->len * sizeof(StackFrame));
  return stack;
}
