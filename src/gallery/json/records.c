#include "gallery/json/records.h"

#include "gallery/json/fields.h"
#include "gallery/text/cell.h"
#include "gallery/text/lines.h"

#include <string.h>

/* Of an object that may be the whole file, only so many members have a say in its form. */
#define MAX_MEMBERS 1024
/* And of its first member, only so many. */
#define MAX_INNER_MEMBERS 32
/* An object of more hashes than this is no record, whatever its keys are called. */
#define MAX_HASH_FIELDS 32

typedef enum {
  FORM_LINES,   /* one record after another: {"id": "a", "v": [1, 2]} */
  FORM_ARRAY,   /* [{"id": "a", "v": [1, 2]}, ...] */
  FORM_NAMED,   /* {"a": [1, 2], ...} or {"a": {"v": [1, 2]}, ...} */
  FORM_COLUMNS, /* pandas' default: {"id": {"0": "a", ...}, "v": {"0": [1, 2], ...}} */
} Form;

/* A member of the file's first object. */
typedef struct {
  char *key;
  JsonPlace place; /* of its value */
  int first_byte;
  gboolean is_hex;
} Member;

/* The whole file, or one of its columns. */
typedef struct {
  const char *key; /* of the column */
  JsonCursor *cursor;
  JsonLevel level;
  GString *name;
} Track;

struct JsonRecords {
  Reading *reading;
  Form form;
  GArray *members; /* of Member, but for those that are null */
  GArray *tracks;  /* of Track */
  gboolean is_last_pass, is_one_record;
  JsonRecord record;
  GError *error;
};

static void member_clear(gpointer member) {
  g_free(((Member *)member)->key);
}

static void track_clear(gpointer data) {
  Track *track = data;
  json_cursor_free(track->cursor);
  g_string_free(track->name, TRUE);
}

void json_records_free(JsonRecords *records) {
  g_array_unref(records->members);
  g_array_unref(records->tracks);
  json_object_put(records->record.value);
  g_clear_error(&records->error);
  g_free(records);
}

static const Member *member_at(const JsonRecords *records, guint index) {
  return &g_array_index(records->members, Member, index);
}

/* Notes the members of the object that comes next, and says whether more follows it. */
static gboolean list_members(JsonRecords *records, JsonCursor *cursor) {
  g_autoptr(GString) key = g_string_new(NULL);
  for (JsonLevel level = json_cursor_enter(cursor); json_cursor_next(cursor, &level, key);) {
    Member member = {.first_byte = json_cursor_peek(cursor), .place = json_cursor_get_place(cursor)};
    gboolean is_noted = records->members->len < MAX_MEMBERS && member.first_byte != 'n';
    /* No record is this long, so the object is the whole file. */
    if (records->members->len == MAX_MEMBERS && member.place.offset > MAX_LINE_BYTES)
      return FALSE;
    if (is_noted && member.first_byte == '"') {
      g_autoptr(json_object) text = json_cursor_read(cursor);
      member.is_hex = json_classify(text) == FIELD_HEX;
    } else {
      json_cursor_skip(cursor);
    }
    if (is_noted) {
      member.key = g_strdup(key->str);
      g_array_append_val(records->members, member);
    }
  }
  return json_cursor_peek(cursor) != EOF;
}

static gboolean has_member(const JsonRecords *records, const char *given) {
  for (guint i = 0; i < records->members->len; i++)
    if (json_key_is_named(member_at(records, i)->key, given))
      return TRUE;
  return FALSE;
}

/* Whether a member is an object of one field, which is a list or a hash. */
static gboolean has_lone_value(const JsonRecords *records, guint index) {
  g_autoptr(JsonCursor) cursor = json_cursor_new(records->reading, member_at(records, index)->place);
  g_autoptr(GString) key = g_string_new(NULL);
  JsonLevel level = json_cursor_enter(cursor);
  g_autoptr(json_object) value = json_cursor_next(cursor, &level, key) ? json_cursor_read(cursor) : NULL;
  return json_is_surely_record(value) && !json_cursor_next(cursor, &level, key);
}

/* In an object of objects, whether the first is a record. A column has values of one kind, and a record seldom has. */
static gboolean starts_with_record(const JsonRecords *records) {
  const char *given = records->reading->options->column;
  if (has_member(records, given) || cell_rank_as_id_name(member_at(records, 0)->key) == ID_NAME_ID)
    return FALSE;
  g_autoptr(JsonCursor) cursor = json_cursor_new(records->reading, member_at(records, 0)->place);
  g_autoptr(GString) key = g_string_new(NULL);
  gboolean is_numbered = records->members->len > 1 && cell_count_integer(member_at(records, 0)->key) > 0;
  gboolean has_record = FALSE, has_other = FALSE;
  JsonLevel level = json_cursor_enter(cursor);
  for (guint i = 0; i < MAX_INNER_MEMBERS && json_cursor_next(cursor, &level, key); i++) {
    if (i == 0 && cell_count_integer(key->str) > 0)
      return FALSE;
    if (is_numbered || json_key_is_named(key->str, given) || g_str_equal(key->str, IRIS_CODES_KEY))
      return TRUE;
    g_autoptr(json_object) value = json_cursor_read(cursor);
    gboolean is_record = json_is_surely_record(value);
    has_record |= is_record;
    has_other |= value && !is_record;
  }
  if (has_record && has_other)
    return TRUE;
  /* A frame with one column of records is far likelier than a frame with one row of them. */
  return records->members->len > 1 && !cell_is_hash_name(member_at(records, 0)->key) && has_lone_value(records, 0) &&
         has_lone_value(records, 1);
}

/* Whether a file's only object leads from names to lists or hashes, and is not itself one record. */
static gboolean names_values(const JsonRecords *records) {
  const Member *first = member_at(records, 0);
  gboolean is_for_lines = g_str_equal(records->reading->format->choice.name, "jsonl");
  if (is_for_lines || has_member(records, records->reading->options->column) ||
      (first->first_byte != '[' && !first->is_hex))
    return FALSE;
  guint hashes = 0;
  for (guint i = 0; i < records->members->len; i++)
    hashes += member_at(records, i)->is_hex;
  if (hashes > MAX_HASH_FIELDS)
    return TRUE;
  for (guint i = 0; i < records->members->len; i++) {
    const Member *member = member_at(records, i);
    IdName rank = cell_rank_as_id_name(member->key);
    gboolean is_nested = member->first_byte == '[' || member->first_byte == '{';
    gboolean is_field = !is_nested && rank != ID_NAME_NONE;
    if (first->is_hex)
      is_field = is_nested || rank == ID_NAME_ID || cell_is_hash_name(member->key) || (is_field && !member->is_hex);
    if (is_field)
      return FALSE;
  }
  return TRUE;
}

static Form find_form(JsonRecords *records, JsonCursor *cursor) {
  int first = json_cursor_peek(cursor);
  if (first == '[') {
    json_cursor_enter(cursor);
    int inner = json_cursor_peek(cursor);
    return inner == EOF || strchr("[{\"]n", inner) ? FORM_ARRAY : FORM_LINES;
  }
  if (first != '{' || list_members(records, cursor))
    return FORM_LINES;
  if (records->members->len == 0)
    return FORM_NAMED;
  guint objects = 0;
  for (guint i = 0; i < records->members->len; i++)
    objects += member_at(records, i)->first_byte == '{';
  if (objects == records->members->len)
    return starts_with_record(records) ? FORM_NAMED : FORM_COLUMNS;
  records->is_one_record = !names_values(records);
  return records->is_one_record ? FORM_LINES : FORM_NAMED;
}

static void add_track(JsonRecords *records, const char *key, JsonCursor *cursor) {
  Track track = {.key = key, .cursor = cursor, .name = g_string_new(NULL)};
  if (records->form != FORM_LINES)
    track.level = json_cursor_enter(cursor);
  g_array_append_val(records->tracks, track);
}

/* NULL `keys` means all, in the first pass. */
static void start_pass(JsonRecords *records, const char *const *keys) {
  Reading *reading = records->reading;
  g_array_set_size(records->tracks, 0);
  records->is_last_pass = keys != NULL;
  if (records->form != FORM_COLUMNS) {
    add_track(records, NULL, keys ? json_cursor_new_last(reading) : json_cursor_new(reading, JSON_START));
    return;
  }
  for (guint i = 0; i < records->members->len; i++) {
    const Member *member = member_at(records, i);
    if (!keys || g_strv_contains(keys, member->key))
      add_track(records, member->key, json_cursor_new(reading, member->place));
  }
}

JsonRecords *json_records_open(Reading *reading, GError **error) {
  g_autoptr(JsonRecords) records = g_new0(JsonRecords, 1);
  records->reading = reading;
  records->members = g_array_new(FALSE, FALSE, sizeof(Member));
  g_array_set_clear_func(records->members, member_clear);
  records->tracks = g_array_new(FALSE, FALSE, sizeof(Track));
  g_array_set_clear_func(records->tracks, track_clear);
  g_autoptr(JsonCursor) cursor = json_cursor_new(reading, JSON_START);
  records->form = find_form(records, cursor);
  if (!json_cursor_check(cursor, error))
    return NULL;
  start_pass(records, NULL);
  return g_steal_pointer(&records);
}

void json_records_restart(JsonRecords *records, const char *const *keys) {
  start_pass(records, keys);
}

static gboolean read_whole_record(JsonRecords *records) {
  Track *track = &g_array_index(records->tracks, Track, 0);
  gboolean has_next = json_cursor_next(track->cursor, &track->level, track->name);
  if (has_next) {
    records->record.line = json_cursor_get_place(track->cursor).line;
    records->record.name = records->form == FORM_NAMED ? track->name : NULL;
    records->record.value = json_cursor_read(track->cursor);
    records->record.is_whole_file = records->is_one_record;
  } else {
    json_cursor_expect_end(track->cursor);
  }
  return json_cursor_check(track->cursor, &records->error) && has_next;
}

static gboolean read_across_columns(JsonRecords *records) {
  JsonRecord *record = &records->record;
  const Track *first = NULL, *stray = NULL;
  record->value = json_object_new_object();
  for (guint i = 0; i < records->tracks->len; i++) {
    Track *track = &g_array_index(records->tracks, Track, i);
    gboolean has_next = json_cursor_next(track->cursor, &track->level, track->name);
    if (has_next && !first) {
      first = track;
      record->name = track->name;
      record->line = json_cursor_get_place(track->cursor).line;
    }
    if (has_next)
      json_set(record->value, track->key, json_cursor_read(track->cursor));
    if (!json_cursor_check(track->cursor, &records->error))
      return FALSE;
    if (!has_next || !g_string_equal(track->name, first->name))
      stray = track;
  }
  if (first && stray && records->is_last_pass)
    return refuse(records->reading->source, &records->error,
                  "its column '%s' has the row '%s' where '%s' has not; all columns need the same rows, in one order",
                  excerpt(first->key, -1).text, excerpt(first->name->str, -1).text, excerpt(stray->key, -1).text);
  return first != NULL;
}

const JsonRecord *json_records_next(JsonRecords *records) {
  json_object_put(records->record.value);
  records->record = (JsonRecord){0};
  gboolean has_next = records->form == FORM_COLUMNS ? read_across_columns(records) : read_whole_record(records);
  return has_next ? &records->record : NULL;
}

gboolean json_records_check(const JsonRecords *records, GError **error) {
  if (records->error)
    g_propagate_error(error, g_error_copy(records->error));
  return !records->error;
}

gboolean json_records_are_lines(const JsonRecords *records) {
  return records->form == FORM_LINES;
}
