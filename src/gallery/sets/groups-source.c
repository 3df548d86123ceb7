/* Groups from each thing that --record-groups may name. */
#include "gallery/binary/integer-list.h"
#include "gallery/sets/groups-builder.h"
#include "gallery/sets/label-column.h"
#include "gallery/text/lines.h"
#include "support/units.h"

#include <string.h>

#define RUNS_PREFIX "every:"
#define LABELS_AT_ONCE 4096

static gboolean names_runs(const char *source) {
  return g_ascii_strncasecmp(source, RUNS_PREFIX, strlen(RUNS_PREFIX)) == 0;
}

gboolean groups_source_is_path(const char *source) {
  return !names_runs(source) && g_ascii_strcasecmp(source, "files") != 0 && g_ascii_strcasecmp(source, "ids") != 0;
}

static RiffleGroups *new_of_runs(const char *source, guint64 rows, GError **error) {
  guint64 each = 0;
  if (!parse_count(source + strlen(RUNS_PREFIX), 1, G_MAXINT64, &each, error)) {
    g_prefix_error(error, "the N of every:N: ");
    return NULL;
  }
  RiffleGroups *groups = g_atomic_rc_box_new(RiffleGroups);
  *groups =
      (RiffleGroups){.rows = rows, .count = divide_up(rows, each), .runs = divide_up(rows, each), .run_rows = each};
  return groups;
}

static gboolean add_files(GroupsBuilder *builder, const RiffleGallery *gallery, GError **error) {
  for (guint i = 0; i < gallery_get_file_count(gallery); i++) {
    guint64 rows = gallery_get_file_start(gallery, i + 1) - gallery_get_file_start(gallery, i);
    if (rows > 0 && !groups_builder_add_group(builder, gallery_get_file_name(gallery, i), rows, error))
      return FALSE;
  }
  return TRUE;
}

/* Rows without a label would all be taken for one subject. */
static gboolean add_label(GroupsBuilder *builder, const GString *label, const char *name, guint64 row, GError **error) {
  if (label->len == 0)
    return fail(error, RIFFLE_ERROR_INPUT, "%s: row %s has no label, so it is in no group; label every row", name,
                count_text(row).text);
  return groups_builder_add_text(builder, label->str, error);
}

static gboolean add_ids(GroupsBuilder *builder, const RiffleGallery *gallery, GCancellable *cancellable,
                        GError **error) {
  guint64 rows = riffle_gallery_get_records(gallery);
  if (rows > 0 && !gallery_has_ids(gallery))
    return fail(error, RIFFLE_ERROR_USAGE, "%s has no ids to group by; name their column with --id-column",
                gallery_get_name(gallery));
  g_autoptr(GString) id = g_string_new(NULL);
  for (guint64 row = 0; row < rows; row++) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !gallery_fetch_id(gallery, row, id, error) ||
        !add_label(builder, id, gallery_get_name(gallery), row, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean add_integers(GroupsBuilder *builder, Reading *reading, const Layout *list, const RiffleGallery *gallery,
                             GError **error) {
  guint64 rows = riffle_gallery_get_records(gallery);
  if (list->records < rows || (list->records > rows && !riffle_gallery_is_cut_short(gallery)))
    return refuse(reading->source, error, "has %s labels for %s records", count_text(list->records).text,
                  count_text(rows).text);
  groups_builder_set_unsigned(builder, list->stored.kind == 'u');
  gint64 labels[LABELS_AT_ONCE];
  for (guint64 first = 0; first < rows; first += LABELS_AT_ONCE) {
    gsize count = MIN(rows - first, LABELS_AT_ONCE);
    if (g_cancellable_set_error_if_cancelled(reading->cancellable, error) ||
        !integer_list_read(reading, list, first, count, labels, error))
      return FALSE;
    for (gsize i = 0; i < count; i++) {
      if (!groups_builder_add_integer(builder, labels[i], error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean add_texts(GroupsBuilder *builder, Reading *reading, gboolean are_lines, const RiffleGallery *gallery,
                          GError **error) {
  guint64 rows = riffle_gallery_get_records(gallery);
  g_auto(GalleryFile) labels = {0};
  LabelColumn column = {.reading = reading};
  if (!labels_read(reading, gallery, &labels, error) ||
      (are_lines && !label_column_survey(&column, &labels.ids, gallery, error)))
    return FALSE;
  g_autoptr(GString) label = g_string_new(NULL);
  for (guint64 row = 0; row < rows; row++) {
    g_string_truncate(label, 0);
    if (g_cancellable_set_error_if_cancelled(reading->cancellable, error) ||
        !ids_read(&labels.ids, row, label, error) || (are_lines && !label_column_clean(&column, label, row, error)) ||
        !add_label(builder, label, source_get_name(reading->source), row, error))
      return FALSE;
  }
  /* An index or an id beside each label would make every row a group of its own. */
  if (rows > 1 && column.with_several_cells == rows && groups_builder_count(builder) == rows)
    return refuse(reading->source, error,
                  "has several columns, as in '%s', so no two rows share a label; save the labels alone, from pandas "
                  "with index=False and header=False, or put each label in quotes",
                  excerpt(label->str, -1).text);
  return TRUE;
}

/* The file is read as one of ids would be, but for a list of integers, which need not become text. */
static gboolean add_file(GroupsBuilder *builder, Reading *reading, const RiffleGallery *rows, GError **error) {
  Layout list = {0};
  char start[START_BYTES + 1];
  if (reading_fetch_start(reading, start, error) < 0)
    return FALSE;
  gboolean is_array = reading_is_array(reading, start);
  if (is_array && array_find_integers(reading, &list, NULL))
    return add_integers(builder, reading, &list, rows, error);
  return add_texts(builder, reading, !is_array, rows, error);
}

RiffleGroups *groups_open(const char *source, const RiffleGallery *rows, GCancellable *cancellable, GError **error) {
  guint64 count = riffle_gallery_get_records(rows);
  if (names_runs(source))
    return new_of_runs(source, count, error);
  g_autoptr(GroupsBuilder) builder = groups_builder_new(count);
  gboolean added = FALSE;
  if (groups_source_is_path(source)) {
    static const ReadOptions defaults;
    Reading reading = {.options = &defaults, .cancellable = cancellable};
    g_autoptr(Source) file = reading_open(&reading, source, ROLE_LIST, error);
    added = file && add_file(builder, &reading, rows, error);
  } else if (g_ascii_strcasecmp(source, "ids") == 0) {
    added = add_ids(builder, rows, cancellable, error);
  } else {
    added = add_files(builder, rows, error);
  }
  return added ? groups_builder_finish(builder) : NULL;
}

RiffleGroups *riffle_groups_open(const char *source, const RiffleGallery *rows, GError **error) {
  if (!check_given(source, error) || !check_given(rows, error))
    return NULL;
  return groups_open(source, rows, NULL, error);
}

RiffleGroups *riffle_groups_new(gsize rows, const gint64 *labels, GError **error) {
  if (rows > 0 && !check_given(labels, error))
    return NULL;
  g_autoptr(GroupsBuilder) builder = groups_builder_new(rows);
  for (gsize row = 0; row < rows; row++) {
    if (!groups_builder_add_integer(builder, labels[row], error))
      return NULL;
  }
  return groups_builder_finish(builder);
}
