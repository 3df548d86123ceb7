#include "perfetto.h"

#include "support/json.h"

#include <math.h>
#include <string.h>

typedef struct {
  gint64 process, track, begin, end;
  char type;
} Mark;

static gint64 integer_at(json_object *event, const char *key, gint64 most) {
  json_object *value = json_object_object_get(event, key);
  g_assert_true(json_object_is_type(value, json_type_int));
  gint64 integer = json_object_get_int64(value);
  g_assert_true(integer >= 0 && integer <= most);
  return integer;
}

static gint64 nanoseconds_at(json_object *event, const char *key) {
  json_object *value = json_object_object_get(event, key);
  g_assert_true(json_object_is_type(value, json_type_double));
  g_assert_cmpuint(strlen(strchr(json_object_get_string(value), '.')), ==, 4);
  gint64 time = llround(json_object_get_double(value) * 1000);
  g_assert_cmpint(time, >=, 0);
  return time;
}

/* By track and time, a slice before those that it encloses and before the flows that end in it. */
static int compare_marks(gconstpointer one, gconstpointer other) {
  const Mark *left = one;
  const Mark *right = other;
  const gint64 differences[] = {left->process - right->process, left->track - right->track, left->begin - right->begin,
                                right->end - left->end, left->type - right->type};
  for (gsize i = 0; i < G_N_ELEMENTS(differences); i++) {
    if (differences[i])
      return differences[i] < 0 ? -1 : 1;
  }
  return 0;
}

static gboolean is_open_at(const Mark *slice, const Mark *mark) {
  return slice->process == mark->process && slice->track == mark->track &&
         (slice->end > mark->begin || slice->end == mark->end);
}

static void assert_nested(GArray *marks) {
  g_array_sort(marks, compare_marks);
  g_autoptr(GQueue) open = g_queue_new();
  for (guint i = 0; i < marks->len; i++) {
    Mark *mark = &g_array_index(marks, Mark, i);
    while (open->length > 0 && !is_open_at(g_queue_peek_head(open), mark))
      g_queue_pop_head(open);
    const Mark *outer = g_queue_peek_head(open);
    g_assert_true(outer ? mark->end <= outer->end : mark->type == 'X');
    if (mark->type == 'X')
      g_queue_push_head(open, mark);
  }
}

static void note_flow(GHashTable *starts, json_object *event, const Mark *mark) {
  gpointer id = GSIZE_TO_POINTER(integer_at(event, "id", (gint64)1 << 53));
  if (mark->type == 's') {
    g_assert_true(g_hash_table_insert(starts, id, GSIZE_TO_POINTER(mark->begin)));
    return;
  }
  g_assert_cmpstr(json_object_get_string(json_object_object_get(event, "bp")), ==, "e");
  g_assert_cmpint(GPOINTER_TO_SIZE(g_hash_table_lookup(starts, id)), <=, mark->begin);
  g_assert_true(g_hash_table_remove(starts, id));
}

void assert_fit_for_perfetto(const char *path) {
  g_autoptr(json_object) events = json_object_from_file(path);
  g_assert_true(json_object_is_type(events, json_type_array));
  g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(Mark));
  g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
  for (gsize i = 0; i < json_object_array_length(events); i++) {
    json_object *event = json_object_array_get_idx(events, i);
    Mark mark = {integer_at(event, "pid", G_MAXINT32), integer_at(event, "tid", G_MAXINT32),
                 .type = *json_object_get_string(json_object_object_get(event, "ph"))};
    g_assert_nonnull(strchr("MXCsf", mark.type));
    if (mark.type == 'M')
      continue;
    mark.begin = nanoseconds_at(event, "ts");
    mark.end = mark.begin + (mark.type == 'X' ? nanoseconds_at(event, "dur") : 0);
    if (mark.type == 's' || mark.type == 'f')
      note_flow(starts, event, &mark);
    if (mark.type != 'C')
      g_array_append_val(marks, mark);
  }
  g_assert_cmpuint(g_hash_table_size(starts), ==, 0);
  assert_nested(marks);
}
