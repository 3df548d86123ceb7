/* JSON and JSON lines, whose records are lists of numbers, hex hashes or iris templates. */
#include "gallery/json/iris.h"
#include "gallery/text/cell.h"
#include "gallery/text/hex-rows.h"
#include "gallery/text/list.h"

#include <string.h>

/* Most 64-bit numbers have this many decimal digits, or one more. */
#define HASH64_DIGITS 19

/* What has been read so far. `kind` is that of the first record, and says which of the last three is in use. */
typedef struct {
  Decoded decoded;
  Fields fields;
  gboolean has_hex_letters;
  FieldKind kind;
  Lists lists;
  HexRows hashes;
  Templates templates;
} Gathering;

static void gathering_clear(Gathering *gathering) {
  decoded_clear(&gathering->decoded);
  fields_clear(&gathering->fields);
  templates_clear(&gathering->templates);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

gboolean json_has_start(const char *start) {
  const char *brace = start + strspn(start, "\xef\xbb\xbf \t\r\n[");
  return *brace == '{' && brace[1 + strspn(brace + 1, " \t\r\n")] == '"';
}

/* A string as it is, and anything else as JSON, in which json-c gives each fraction the digits that it read. */
static const char *get_text(json_object *value) {
  if (json_object_is_type(value, json_type_string) &&
      strlen(json_object_get_string(value)) == (gsize)json_object_get_string_len(value))
    return json_object_get_string(value);
  return json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN);
}

/* One line may hold a whole file. */
static Excerpt describe_place(const JsonRecords *records, const JsonRecord *record, guint64 number) {
  Excerpt place = line_place(record->line);
  gsize length = strlen(place.text);
  if (record->name)
    g_snprintf(place.text + length, sizeof place.text - length, ", record '%s'", excerpt(record->name->str, -1).text);
  else if (!json_records_are_lines(records))
    g_snprintf(place.text + length, sizeof place.text - length, ", record %" G_GUINT64_FORMAT, number);
  return place;
}

static gboolean find_value(const Gathering *gathering, const JsonRecord *record, const char *place, json_object **value,
                           GError **error) {
  const char *key = gathering->fields.value_key;
  *value = record->value;
  if (key && !json_object_object_get_ex(record->value, key, value))
    return refuse(gathering->decoded.reading->source, error, "%s: has no key '%s', which the first record has", place,
                  excerpt(key, -1).text);
  return TRUE;
}

static gboolean start(Gathering *gathering, const JsonRecord *first, const char *place, GError **error) {
  Reading *reading = gathering->decoded.reading;
  json_object *value = NULL;
  if (!fields_choose(&gathering->fields, reading, first, error) || !find_value(gathering, first, place, &value, error))
    return FALSE;
  gathering->kind = json_classify(value);
  if (gathering->kind == FIELD_LIST)
    return lists_start(&gathering->lists, reading, get_text(value), place, error);
  if (gathering->kind == FIELD_HEX)
    return hex_rows_start(&gathering->hashes, reading, cell_count_hex(json_object_get_string(value)), place, error);
  if (gathering->kind == FIELD_OTHER)
    return refuse(reading->source, error, "%s: '%s' is neither a list of numbers nor a hex hash in quotes%s", place,
                  excerpt(get_text(value), -1).text,
                  gathering->fields.value_key ? "" : "; from pandas, write orient=\"records\"");
  return TRUE;
}

static gboolean add_value(Gathering *gathering, json_object *value, const char *place, GError **error) {
  Decoded *decoded = &gathering->decoded;
  if (gathering->kind == FIELD_IRIS)
    return templates_add(&gathering->templates, decoded, value, place, error);
  const char *text = get_text(value);
  if (gathering->kind == FIELD_LIST) {
    guint8 *row = decoded_add_row(decoded, lists_get_row_bytes(&gathering->lists), error);
    return row && lists_decode(&gathering->lists, text, place, row, error);
  }
  guint8 *row = decoded_add_row(decoded, divide_up(gathering->hashes.digits, 2), error);
  if (!row)
    return FALSE;
  gboolean is_string = json_object_is_type(value, json_type_string);
  gathering->has_hex_letters = gathering->has_hex_letters || cell_count_integer(text) == 0;
  if (is_string && hex_rows_decode(&gathering->hashes, text, row))
    return TRUE;
  if (is_string && cell_count_hex(text) > 0)
    return hex_rows_refuse_width(&gathering->hashes, text, place, error);
  return refuse(decoded->reading->source, error, "%s: '%s' is not a hex hash in quotes", place, excerpt(text, -1).text);
}

/* json-c gives the nearest of its integers for one that is too large. */
static gboolean is_clamped(json_object *value) {
  return json_object_is_type(value, json_type_int) &&
         (json_object_get_uint64(value) == G_MAXUINT64 || json_object_get_int64(value) == G_MININT64);
}

static gboolean add_id(Gathering *gathering, const JsonRecord *record, const char *place, GError **error) {
  Decoded *decoded = &gathering->decoded;
  if (gathering->fields.names_are_ids)
    return decoded_add_id(decoded, record->name->str, record->name->len, record->line, error);
  if (!gathering->fields.id_key)
    return TRUE;
  json_object *id = json_object_object_get(record->value, gathering->fields.id_key);
  if (is_clamped(id))
    return refuse(decoded->reading->source, error, "%s: its id is too large for a JSON number; put it in quotes",
                  place);
  const char *text = id ? get_text(id) : "";
  return decoded_add_id(decoded, text, strlen(text), record->line, error);
}

static gboolean gather(Gathering *gathering, JsonRecords *records, GError **error) {
  const JsonRecord *record = json_records_next(records);
  if (!record)
    return json_records_check(records, error);
  if (!start(gathering, record, describe_place(records, record, 0).text, error))
    return FALSE;
  g_auto(GStrv) keys = fields_dup_keys(&gathering->fields);
  json_records_restart(records, (const char *const *)keys);
  const Decoded *decoded = &gathering->decoded;
  while (decoded->records < decoded->reading->limit && (record = json_records_next(records))) {
    Excerpt place = describe_place(records, record, decoded->records);
    json_object *value = NULL;
    if (!find_value(gathering, record, place.text, &value, error) ||
        !fields_check_rivals(&gathering->fields, decoded->reading, record->value, error) ||
        !add_value(gathering, value, place.text, error) || !add_id(gathering, record, place.text, error))
      return FALSE;
  }
  return json_records_check(records, error);
}

gboolean json_read(Reading *reading, GalleryFile *file, GError **error) {
  g_auto(Gathering) gathering = {.decoded = {reading}};
  g_autoptr(JsonRecords) records = json_records_open(reading, error);
  if (!records || !gather(&gathering, records, error))
    return FALSE;
  if (gathering.templates.code_bytes > 0) {
    templates_finish(&gathering.templates, &gathering.decoded, file);
    return TRUE;
  }
  if (gathering.kind == FIELD_LIST || (gathering.kind == FIELD_OTHER && reading->content == CONTENT_VECTORS))
    return lists_finish(&gathering.lists, &gathering.decoded, file, error);
  const HexRows *hashes = &gathering.hashes;
  if (hashes->has_other_digits && !gathering.has_hex_letters && hashes->digits >= HASH64_DIGITS &&
      hashes->digits <= MAX_DECIMAL_DIGITS)
    return refuse(reading->source, error,
                  "its hashes look like 64-bit numbers in decimal, which JSON is not read as; write them in hex, with "
                  "0x before any that has no letter");
  return hex_rows_finish(hashes, &gathering.decoded, file, error);
}
