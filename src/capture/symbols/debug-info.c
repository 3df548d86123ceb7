#include "capture/symbols/debug-info.h"

#include "capture/symbols/ranges.h"

#include <dwarf.h>

/* A compilation unit. All but `die` is read when an address in it is first asked for. */
typedef struct {
  Dwarf_Die die;
  gboolean is_damaged;
  guint64 doubtful_below;  /* see `check_lines` */
  GArray *functions;       /* of Dwarf_Die */
  GArray *function_ranges; /* whose values are indices of `functions` */
} DebugUnit;

struct DebugInfo {
  GArray *units;
  GArray *unit_ranges; /* whose values are indices of `units` */
};

static void add_ranges_of(Dwarf_Die *die, GArray *ranges, guint64 value) {
  Dwarf_Addr base, start, end;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
    ranges_add(ranges, start, end, value);
}

static void unit_clear(gpointer data) {
  DebugUnit *unit = data;
  g_clear_pointer(&unit->functions, g_array_unref);
  g_clear_pointer(&unit->function_ranges, g_array_unref);
}

/* libdw's own search by address needs .debug_aranges, which Clang does not write. */
DebugInfo *debug_info_new(Dwarf *dwarf) {
  DebugInfo *info = g_new(DebugInfo, 1);
  *info = (DebugInfo){.units = g_array_new(FALSE, FALSE, sizeof(DebugUnit)), .unit_ranges = ranges_new()};
  g_array_set_clear_func(info->units, unit_clear);
  DebugUnit unit = {0};
  for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit.die, NULL) == 0;) {
    /* A unit of an unknown version has no entry. */
    if (!unit.die.addr)
      continue;
    add_ranges_of(&unit.die, info->unit_ranges, info->units->len);
    g_array_append_val(info->units, unit);
  }
  ranges_sort(info->unit_ranges);
  return info;
}

void debug_info_free(DebugInfo *info) {
  g_array_unref(info->units);
  g_array_unref(info->unit_ranges);
  g_free(info);
}

/* A function's code may be described anywhere: in a namespace, a class, or another function. */
static void index_functions(DebugUnit *unit, const Dwarf_Die *root) {
  g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  g_array_append_vals(parents, root, 1);
  while (parents->len > 0 && !unit->is_damaged) {
    Dwarf_Die die;
    int status = dwarf_child(&g_array_index(parents, Dwarf_Die, parents->len - 1), &die);
    g_array_set_size(parents, parents->len - 1);
    for (; status == 0; status = dwarf_siblingof(&die, &die)) {
      if (dwarf_tag(&die) == DW_TAG_subprogram) {
        add_ranges_of(&die, unit->function_ranges, unit->functions->len);
        g_array_append_val(unit->functions, die);
      }
      g_array_append_val(parents, die);
    }
    unit->is_damaged = status < 0;
  }
}

/* DWARF has no checksum. But a sequence of lines is a chain of steps, and a damaged one hardly ever ends where the code
 * does. Nor does that of a function which the linker discarded, whose lines lie over other code from address 0 on. */
static void check_lines(DebugUnit *unit, GArray *code_ranges) {
  Dwarf_Lines *lines = NULL;
  size_t count = 0;
  if (dwarf_getsrclines(&unit->die, &lines, &count) != 0)
    unit->is_damaged = TRUE;
  for (size_t i = 0; i < count && !unit->is_damaged; i++) {
    Dwarf_Line *line = dwarf_onesrcline(lines, i);
    bool is_end = false;
    Dwarf_Addr end = 0;
    if (dwarf_lineendsequence(line, &is_end) != 0 || !is_end || dwarf_lineaddr(line, &end) != 0)
      continue;
    const AddressRange *code = ranges_find(code_ranges, end - 1);
    if (!code || code->end != end)
      unit->doubtful_below = MAX(unit->doubtful_below, end);
  }
}

static void read_functions(DebugUnit *unit) {
  unit->functions = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  unit->function_ranges = ranges_new();
  /* With -gsplit-dwarf, the functions are in a file beside the object file. */
  Dwarf_Die split = {0};
  dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
  index_functions(unit, split.addr ? &split : &unit->die);
  ranges_sort(unit->function_ranges);
}

/* Replaces the scope with the one inside it that holds the address, if there is one. */
static gboolean enter_scope(Dwarf_Die *scope, guint64 address) {
  Dwarf_Die die;
  for (int status = dwarf_child(scope, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
    if (dwarf_haspc(&die, address) == 1) {
      *scope = die;
      return TRUE;
    }
  }
  return FALSE;
}

static const char *read_text(Dwarf_Die *die, guint name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static guint64 read_number(Dwarf_Die *die, guint name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static StackFrame frame_of_function(Dwarf_Die *function) {
  const char *mangled = read_text(function, DW_AT_linkage_name);
  return (StackFrame){.function = g_intern_string(mangled ? mangled : read_text(function, DW_AT_name))};
}

static void set_place(StackFrame *frame, DebugUnit *unit, const char *file, guint64 line) {
  if (!file || line == 0 || line > G_MAXINT)
    return;
  const char *folder = g_path_is_absolute(file) ? "/" : read_text(&unit->die, DW_AT_comp_dir);
  /* Packages are built with relative folders, which must not be taken as ours. */
  g_autofree char *path = folder && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder) : g_strdup(file);
  frame->file = g_intern_string(path);
  frame->line = line;
}

static void set_place_of_call(StackFrame *frame, DebugUnit *unit, Dwarf_Die *inlined) {
  Dwarf_Files *files = NULL;
  if (dwarf_getsrcfiles(&unit->die, &files, NULL) == 0)
    set_place(frame, unit, dwarf_filesrc(files, read_number(inlined, DW_AT_call_file), NULL, NULL),
              read_number(inlined, DW_AT_call_line));
}

static void set_place_of_address(StackFrame *frame, DebugUnit *unit, guint64 address) {
  Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
  int number = 0;
  if (line && dwarf_lineno(line, &number) == 0)
    set_place(frame, unit, dwarf_linesrc(line, NULL, NULL), MAX(number, 0));
}

void debug_info_describe(DebugInfo *info, guint64 address, GArray *frames) {
  const AddressRange *range = ranges_find(info->unit_ranges, address);
  if (!range)
    return;
  DebugUnit *unit = &g_array_index(info->units, DebugUnit, range->value);
  if (!unit->functions) {
    read_functions(unit);
    check_lines(unit, info->unit_ranges);
  }
  if (unit->is_damaged || address < unit->doubtful_below)
    return;

  guint first = frames->len;
  StackFrame frame = {0};
  const AddressRange *function = ranges_find(unit->function_ranges, address);
  if (function) {
    Dwarf_Die scope = g_array_index(unit->functions, Dwarf_Die, function->value);
    frame = frame_of_function(&scope);
    while (enter_scope(&scope, address)) {
      if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
        continue;
      set_place_of_call(&frame, unit, &scope);
      g_array_insert_val(frames, first, frame);
      frame = frame_of_function(&scope);
    }
  }
  set_place_of_address(&frame, unit, address);
  g_array_insert_val(frames, first, frame);
}
