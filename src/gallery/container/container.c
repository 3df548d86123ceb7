/* Opens an input, and picks the array that is meant where it has several. */
#include "gallery/container/container.h"

#include "gallery/container/array-choice.h"
#include "io/input-path.h"
#include "support/printable.h"
#include "support/units.h"

#include <string.h>

#define NAMES_SHOWN 20

/* One pick of an array. */
typedef struct {
  Container container;
  const ContainerKind *kind;
  ArrayRole role;
  GPtrArray *choices; /* NULL, or gets the names that a question offers */
} Picking;

gboolean container_has_array(const Container *container, const char *name) {
  return g_ptr_array_find_with_equal_func(container->names, name, g_str_equal, NULL);
}

static const char *name_at(const Picking *picking, guint index) {
  return picking->container.names->pdata[index];
}

/* Returns FALSE where the array is damaged or is one that is not read, and so has no known shape. */
static gboolean peek_header(Picking *picking, guint index, ArrayHeader *header) {
  Member member = {.index = index, .label = name_at(picking, index)};
  gboolean is_known = picking->kind->describe(&picking->container, &member, NULL);
  *header = member.header;
  return is_known;
}

static gboolean suits_role(const ArrayHeader *header, ArrayRole role) {
  if (role == ROLE_LIST)
    return header->axes == 1;
  return header->axes == 2 && (role != ROLE_ANSWERS || stored_is_integer(header->stored));
}

/* An array of unknown shape counts, so that another is never taken in place of the one that was meant. */
static GArray *find_candidates(Picking *picking, GError **error) {
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < picking->container.names->len; i++) {
    ArrayHeader header;
    if (g_cancellable_set_error_if_cancelled(picking->container.reading->cancellable, error))
      return NULL;
    if (!peek_header(picking, i, &header) || suits_role(&header, picking->role))
      g_array_append_val(candidates, i);
  }
  return g_steal_pointer(&candidates);
}

static void append_entry(Picking *picking, guint index, GString *list) {
  ArrayHeader header;
  g_autofree char *name = printable_dup_line(name_at(picking, index));
  g_autofree char *text = peek_header(picking, index, &header) ? array_dup_text(&header) : g_strdup("unreadable");
  g_string_append_printf(list, "%s'%s' (%s)", list->len > 0 ? ", " : "", name, text);
}

/* Lists the candidates first, since a long list is cut short. Only they are offered as choices, if there are any. */
static gboolean ask_for_name(Picking *picking, const GArray *candidates, const char *label, const char *doubt,
                             GError **error) {
  guint count = picking->container.names->len, shown = 0;
  g_autofree guint8 *is_candidate = g_malloc0(count);
  for (guint i = 0; i < candidates->len; i++)
    is_candidate[g_array_index(candidates, guint, i)] = TRUE;
  g_autoptr(GString) list = g_string_new(NULL);
  for (int wanted = TRUE; wanted >= FALSE; wanted--) {
    for (guint i = 0; i < count && shown < NAMES_SHOWN; i++) {
      if (is_candidate[i] != wanted)
        continue;
      append_entry(picking, i, list);
      shown++;
      if (picking->choices && (wanted || candidates->len == 0))
        g_ptr_array_add(picking->choices, g_strdup(name_at(picking, i)));
    }
  }
  if (shown < count)
    g_string_append_printf(list, " and %s more", count_text(count - shown).text);
  g_autofree char *file = g_path_get_basename(source_get_name(picking->container.file));
  return fail(error, RIFFLE_ERROR_USAGE, "%s: %s; pick one as %s:NAME, from %s", label, doubt, file, list->str);
}

/* HDF5's tools write a name with a slash before it. A zip may hold one name twice, and NumPy then takes the last. */
static gboolean find_name(const Picking *picking, const char *name, guint *index) {
  for (guint i = picking->container.names->len; i-- > 0;) {
    if (g_str_equal(name_at(picking, i), name) || (*name == '/' && g_str_equal(name_at(picking, i), name + 1))) {
      *index = i;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean pick(Picking *picking, const char *name, guint *index, GError **error) {
  const Source *file = picking->container.file;
  guint count = picking->container.names->len;
  if (count == 0)
    return refuse(file, error, "holds no array");
  if (name ? find_name(picking, name, index) : count == 1)
    return TRUE;
  if (!name && picking->role == ROLE_ANSWERS && find_name(picking, "neighbors", index))
    return TRUE;
  g_autoptr(GArray) candidates = find_candidates(picking, error);
  if (!candidates)
    return FALSE;
  if (name) {
    g_autofree char *label = g_filename_display_name(picking->container.reading->path);
    return ask_for_name(picking, candidates, label, "the file has no array of that name", error);
  }
  if (candidates->len != 1)
    return ask_for_name(picking, candidates, source_get_name(file), "holds several arrays", error);
  *index = g_array_index(candidates, guint, 0);
  return TRUE;
}

/* Only the rows that the limit leaves need unpacking. A 1-D array may turn out to be one record. */
static guint64 count_needed_rows(const Reading *reading, ArrayRole role, const ArrayHeader *header) {
  gboolean is_cut = role == ROLE_RECORDS && header->axes > 1 && !header->fortran_order;
  return is_cut ? MIN(header->length, reading->limit) : header->length;
}

static Source *open_member(Picking *picking, guint index, Reading *reading, GError **error) {
  Container *container = &picking->container;
  g_autofree char *name = printable_dup_line(name_at(picking, index));
  g_autofree char *label = g_strconcat(source_get_name(container->file), ":", name, NULL);
  Member member = {.index = index, .label = label};
  if (!picking->kind->describe(container, &member, error))
    return NULL;
  const ArrayHeader *header = &member.header;
  /* Whoever reads an array of other values refuses it by its header, and knows best what it should have held. */
  Source *source =
      header->holds == HOLDS_OTHER || header->axes == 0
          ? source_new_part(container->file, label, 0, 0)
          : picking->kind->open_array(container, &member, count_needed_rows(reading, picking->role, header), error);
  reading->array = member.header;
  return source;
}

/* With `choices`, it stops once the array is picked, and returns NULL. */
static Source *open_input(Reading *reading, const char *path, ArrayRole role, GPtrArray *choices, GError **error) {
  const char *name = NULL;
  g_autofree char *file_path = input_path_dup_file(path, &name);
  g_autoptr(Source) file = source_open(file_path, error);
  reading->path = path;
  reading->source = file;
  if (!file || !format_find_container(reading, name != NULL, error))
    return NULL;
  if (!reading->container)
    return choices ? NULL : g_steal_pointer(&file);

  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  Picking picking = {.container = {.file = file, .reading = reading, .names = names},
                     .kind = reading->container->container,
                     .role = role,
                     .choices = choices};
  guint index = 0;
  Source *array = NULL;
  if (picking.kind->open(&picking.container, error) && pick(&picking, name, &index, error) && !choices)
    array = open_member(&picking, index, reading, error);
  picking.kind->close(&picking.container);
  return array;
}

Source *reading_open(Reading *reading, const char *path, ArrayRole role, GError **error) {
  reading->source = open_input(reading, path, role, NULL, error);
  return reading->source;
}

GStrv array_dup_choices(const char *path, ArrayRole role, const ReadOptions *options, GCancellable *cancellable,
                        GError **error) {
  Reading reading = {.options = options, .cancellable = cancellable};
  g_autoptr(GPtrArray) choices = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  g_autoptr(GError) question = NULL;
  open_input(&reading, path, role, choices, &question);
  if (choices->len == 0)
    return NULL;
  g_propagate_error(error, g_steal_pointer(&question));
  return (GStrv)g_ptr_array_free(g_steal_pointer(&choices), FALSE);
}
