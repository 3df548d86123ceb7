#include "gallery/json/fields.h"

#include "gallery/text/cell.h"
#include "gallery/text/delimited.h"
#include "gallery/text/list.h"

#include <math.h>
#include <string.h>

#define MAX_LISTED 12

static const char *const iris_keys[] = {IRIS_CODES_KEY, IRIS_MASKS_KEY, IRIS_VERSION_KEY, IRIS_WEIGHTS_KEY, NULL};

void fields_clear(Fields *fields) {
  g_free(fields->value_key);
  g_free(fields->id_key);
  json_object_put(fields->first);
}

FieldKind json_classify(json_object *value) {
  if (json_object_is_type(value, json_type_object))
    return json_object_is_type(json_object_object_get(value, IRIS_CODES_KEY), json_type_string) ? FIELD_IRIS
                                                                                                : FIELD_OTHER;
  if (json_object_is_type(value, json_type_string)) {
    const char *text = json_object_get_string(value);
    if (list_count_numbers(text) > 0)
      return FIELD_LIST;
    return cell_count_hex(text) > 0 ? FIELD_HEX : FIELD_OTHER;
  }
  if (!json_object_is_type(value, json_type_array) || json_object_array_length(value) == 0)
    return FIELD_OTHER;
  json_object *first = json_object_array_get_idx(value, 0);
  /* Numbers in quotes are refused, but are still meant as the record. */
  if (json_object_is_type(first, json_type_string))
    return cell_parse_number(json_object_get_string(first), NULL) ? FIELD_LIST : FIELD_OTHER;
  return json_object_is_type(first, json_type_object) ? FIELD_OTHER : FIELD_LIST;
}

gboolean json_is_surely_record(json_object *value) {
  FieldKind kind = json_classify(value);
  return kind == FIELD_HEX ? strlen(json_object_get_string(value)) >= HASH_DIGITS : kind != FIELD_OTHER;
}

gboolean json_key_is_named(const char *key, const char *given) {
  return cell_is_named(key, given) || g_strcmp0(key, given) == 0;
}

/* The keys of an object, which it keeps owning. */
static GPtrArray *list_keys(json_object *object) {
  GPtrArray *keys = g_ptr_array_new();
  struct json_object_iterator end = json_object_iter_end(object);
  for (struct json_object_iterator at = json_object_iter_begin(object); !json_object_iter_equal(&at, &end);
       json_object_iter_next(&at))
    g_ptr_array_add(keys, (char *)json_object_iter_peek_name(&at));
  return keys;
}

static char *dup_list(const GPtrArray *keys) {
  GString *list = g_string_new(keys->len > 0 ? "" : "it has none");
  for (guint i = 0; i < MIN(keys->len, MAX_LISTED); i++)
    g_string_append_printf(list, "%s'%s'", i > 0 ? ", " : "", excerpt(keys->pdata[i], -1).text);
  if (keys->len > MAX_LISTED)
    g_string_append_printf(list, " and %u more", keys->len - MAX_LISTED);
  return g_string_free(list, FALSE);
}

/* A key as it is spelt, or else in any case, or else by its number from 1. */
static char *dup_given_key(const Reading *reading, json_object *record, const char *option, const char *given,
                           GError **error) {
  if (json_object_object_get_ex(record, given, NULL))
    return g_strdup(given);
  g_autoptr(GPtrArray) keys = list_keys(record);
  for (guint i = 0; i < keys->len; i++)
    if (cell_is_named(keys->pdata[i], given))
      return g_strdup(keys->pdata[i]);
  guint64 number = 0;
  if (keys->len > 0 && g_ascii_string_to_unsigned(given, 10, 1, keys->len, &number, NULL))
    return g_strdup(keys->pdata[number - 1]);
  g_autofree char *list = dup_list(keys);
  error_set(error, RIFFLE_ERROR_USAGE, "%s: %s%s %s names none of the keys of its first record: %s",
            source_get_name(reading->source), reading_get_prefix(reading), option, given, list);
  return NULL;
}

/* How well a field would do, where 0 rules it out. */
typedef int (*RankFunc)(const Reading *reading, const char *key, json_object *value);

#define RANK_OF_IRIS 3

static int rank_as_value(const Reading *reading, const char *key, json_object *value) {
  FieldKind kind = json_classify(value);
  if (kind == FIELD_OTHER || cell_rank_as_id_name(key) > ID_NAME_VAGUE ||
      json_key_is_named(key, reading->options->id_column))
    return 0;
  if (kind != FIELD_HEX)
    return kind == FIELD_IRIS ? RANK_OF_IRIS : 2;
  /* Short hex may be a word or a number in quotes. */
  if (!cell_is_hash_name(key) && cell_count_hex(json_object_get_string(value)) < HASH_DIGITS)
    return 0;
  return reading->content == CONTENT_VECTORS ? 1 : 2;
}

/* Text without a telling name. A counter, such as "index", ranks below it, and any other name of ids above. */
#define RANK_OF_TEXT 2

static int rank_as_id(const Reading *reading, const char *key, json_object *value) {
  IdName name = cell_rank_as_id_name(key);
  gboolean is_text = json_object_is_type(value, json_type_string) && json_classify(value) != FIELD_LIST;
  gboolean is_nested = json_object_is_type(value, json_type_object) || json_object_is_type(value, json_type_array);
  gboolean is_measure = json_object_is_type(value, json_type_boolean);
  /* pandas writes the id 7 as 7.0 once another row has none. */
  if (json_object_is_type(value, json_type_double))
    is_measure = name < ID_NAME_SUFFIX || fmod(json_object_get_double(value), 1) != 0;
  if (is_nested || is_measure || g_strv_contains(iris_keys, key) || (!value && name < ID_NAME_NAME))
    return 0;
  if (name == ID_NAME_COUNTER)
    return is_text ? RANK_OF_TEXT + 1 : RANK_OF_TEXT - 1;
  if (name == ID_NAME_NONE)
    return is_text ? RANK_OF_TEXT : 0;
  return RANK_OF_TEXT + 1 + (int)name;
}

/* Returns the keys that share the highest rank. `taken` may be NULL. */
static GPtrArray *find_best(const Reading *reading, json_object *record, RankFunc rank_field, const char *taken,
                            int *best_rank) {
  g_autoptr(GPtrArray) keys = list_keys(record);
  GPtrArray *best = g_ptr_array_new();
  *best_rank = 0;
  for (guint i = 0; i < keys->len; i++) {
    const char *key = keys->pdata[i];
    int rank = g_strcmp0(key, taken) == 0 ? 0 : rank_field(reading, key, json_object_object_get(record, key));
    if (rank > *best_rank)
      g_ptr_array_set_size(best, 0);
    if (rank > 0 && rank >= *best_rank)
      g_ptr_array_add(best, keys->pdata[i]);
    *best_rank = MAX(*best_rank, rank);
  }
  return best;
}

static gboolean ask_for_key(const Reading *reading, const GPtrArray *keys, const char *content, const char *option,
                            GError **error) {
  g_autofree char *list = dup_list(keys);
  return ask(reading->source, error, "several keys could hold %s: %s; choose one with %s%s", content, list,
             reading_get_prefix(reading), option);
}

static guint count_records(json_object *object) {
  if (!json_object_is_type(object, json_type_object))
    return 0;
  g_autoptr(GPtrArray) keys = list_keys(object);
  guint count = 0;
  for (guint i = 0; i < keys->len; i++)
    count += json_is_surely_record(json_object_object_get(object, keys->pdata[i]));
  return count;
}

/* A file's only object may be a wrapper, whose shape or checksum must not be matched in place of the records in it. */
static gboolean check_is_no_wrapper(const Reading *reading, json_object *object, GError **error) {
  g_autoptr(GPtrArray) keys = list_keys(object);
  for (guint i = 0; i < keys->len; i++) {
    json_object *value = json_object_object_get(object, keys->pdata[i]);
    gboolean is_array = json_object_is_type(value, json_type_array);
    if (is_array ? count_records(json_object_array_get_idx(value, 0)) > 0 : count_records(value) > 1)
      return ask(reading->source, error,
                 "its key '%s' holds records of its own; save those as a file, or if the whole file is one record, "
                 "name that one's key with %scolumn",
                 excerpt(keys->pdata[i], -1).text, reading_get_prefix(reading));
  }
  return TRUE;
}

static gboolean choose_value(Fields *fields, const Reading *reading, const JsonRecord *first, GError **error) {
  g_autoptr(GPtrArray) keys = list_keys(first->value);
  if (keys->len == 1 && json_classify(json_object_object_get(first->value, keys->pdata[0])) != FIELD_OTHER) {
    fields->value_key = g_strdup(keys->pdata[0]);
    return TRUE;
  }
  if (reading->options->column) {
    fields->value_key = dup_given_key(reading, first->value, "column", reading->options->column, error);
    return fields->value_key != NULL;
  }
  g_autoptr(GPtrArray) best = find_best(reading, first->value, rank_as_value, NULL, &fields->value_rank);
  if (first->is_whole_file && fields->value_rank < RANK_OF_IRIS && !check_is_no_wrapper(reading, first->value, error))
    return FALSE;
  if (best->len > 1)
    return ask_for_key(reading, best, "the record", "column", error);
  if (best->len == 1) {
    fields->value_key = g_strdup(best->pdata[0]);
    fields->first = json_object_get(first->value);
    return TRUE;
  }
  g_autofree char *list = dup_list(keys);
  return refuse_line(
      reading, first->line, error,
      "no key of the first JSON record holds a list of numbers or a hex hash: %s. Name a short hash with "
      "%scolumn, and save a table that has a column for each number as CSV",
      list, reading_get_prefix(reading));
}

static gboolean choose_id(Fields *fields, const Reading *reading, const JsonRecord *first, GError **error) {
  const ReadOptions *options = reading->options;
  if (options->id_column && json_object_object_length(first->value) > 1) {
    fields->id_key = dup_given_key(reading, first->value, "id-column", options->id_column, error);
    return fields->id_key != NULL;
  }
  int rank = 0;
  g_autoptr(GPtrArray) best = find_best(reading, first->value, rank_as_id, fields->value_key, &rank);
  /* An index that only counts the rows says less than any text. */
  gboolean has_telling_name = first->name && cell_count_integer(first->name->str) == 0;
  if (best->len == 0 || (has_telling_name && rank <= RANK_OF_TEXT + 1))
    return TRUE;
  if (best->len > 1 && !options->ids_path)
    return ask_for_key(reading, best, "the ids", "id-column", error);
  fields->id_key = g_strdup(best->pdata[0]);
  return TRUE;
}

gboolean fields_choose(Fields *fields, const Reading *reading, const JsonRecord *first, GError **error) {
  const char *given = reading->options->id_column;
  gboolean wants_ids = !given || g_ascii_strcasecmp(given, "none") != 0;
  gboolean has_fields = json_object_is_type(first->value, json_type_object);
  if (has_fields && json_classify(first->value) != FIELD_IRIS && !choose_value(fields, reading, first, error))
    return FALSE;
  if (has_fields && wants_ids && !choose_id(fields, reading, first, error))
    return FALSE;
  fields->names_are_ids = wants_ids && first->name && !fields->id_key;
  return TRUE;
}

static gboolean is_empty(json_object *value) {
  if (json_object_is_type(value, json_type_array))
    return json_object_array_length(value) == 0;
  if (json_object_is_type(value, json_type_string))
    return json_object_get_string_len(value) == 0;
  return !value || (json_object_is_type(value, json_type_double) && isnan(json_object_get_double(value)));
}

gboolean fields_check_rivals(const Fields *fields, const Reading *reading, json_object *record, GError **error) {
  if (!fields->first)
    return TRUE;
  g_autoptr(GPtrArray) keys = list_keys(record);
  for (guint i = 0; i < keys->len; i++) {
    const char *key = keys->pdata[i];
    if (is_empty(json_object_object_get(fields->first, key)) &&
        rank_as_value(reading, key, json_object_object_get(record, key)) >= fields->value_rank) {
      g_autoptr(GPtrArray) rivals = g_ptr_array_new();
      g_ptr_array_add(rivals, fields->value_key);
      g_ptr_array_add(rivals, keys->pdata[i]);
      return ask_for_key(reading, rivals, "the record", "column", error);
    }
  }
  return TRUE;
}

GStrv fields_dup_keys(const Fields *fields) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (fields->value_key)
    g_strv_builder_add(builder, fields->value_key);
  else
    g_strv_builder_addv(builder, (const char **)iris_keys);
  if (fields->id_key)
    g_strv_builder_add(builder, fields->id_key);
  g_autoptr(GPtrArray) keys = fields->first ? list_keys(fields->first) : NULL;
  for (guint i = 0; keys && i < keys->len; i++)
    if (is_empty(json_object_object_get(fields->first, keys->pdata[i])))
      g_strv_builder_add(builder, keys->pdata[i]);
  return g_strv_builder_end(builder);
}
