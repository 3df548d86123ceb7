#include "api/values.h"
#include "support/error.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

typedef union {
  gboolean flag;
  guint64 count;
  double number;
  const void *pointer;
} Value;

static gsize index_of(const Option *option) {
  return (gsize)(option - (const Option *)option_choices.rows);
}

RiffleOptions *riffle_options_new(void) {
  return g_new0(RiffleOptions, 1);
}

void riffle_options_free(RiffleOptions *options) {
  if (!options)
    return;
  for (gsize i = 0; i < option_choices.count; i++)
    g_free(options->texts[i]);
  query_options_clear(&options->query);
  g_free(options);
}

void riffle_options_set_subset(RiffleOptions *options, RiffleSubset *subset) {
  g_return_if_fail(options != NULL);
  RiffleSubset *earlier = options->query.subset;
  options->query.subset = subset ? riffle_subset_ref(subset) : NULL;
  riffle_subset_unref(earlier);
}

void riffle_options_set_groups(RiffleOptions *options, RiffleGroups *record_groups, RiffleGroups *probe_groups) {
  g_return_if_fail(options != NULL);
  RiffleGroups *earlier = options->query.record_groups, *earlier_of_probes = options->query.probe_groups;
  options->query.record_groups = record_groups ? riffle_groups_ref(record_groups) : NULL;
  options->query.probe_groups = probe_groups ? riffle_groups_ref(probe_groups) : NULL;
  riffle_groups_unref(earlier);
  riffle_groups_unref(earlier_of_probes);
}

static gboolean parse_number(const char *text, double *number, GError **error) {
  char *end = NULL;
  *number = g_ascii_strtod(text, &end);
  if (end == text || *end || isnan(*number))
    return fail(error, RIFFLE_ERROR_USAGE, "'%s' is not a number%s", text,
                *end == ',' ? "; write it with a decimal point, as in 0.7" : "");
  return TRUE;
}

static gboolean parse_value(const Option *option, const char *text, Value *value, GError **error) {
  g_autofree char *trimmed = g_strstrip(g_strdup(text));
  switch (option->kind) {
  case VALUE_FLAG:
    value->flag = g_ascii_strcasecmp(trimmed, "true") == 0;
    if (!value->flag && g_ascii_strcasecmp(trimmed, "false") != 0)
      return fail(error, RIFFLE_ERROR_USAGE, "'%s' is neither true nor false", text);
    return TRUE;
  case VALUE_COUNT:
    return parse_count(trimmed, option->min, option->max, &value->count, error);
  case VALUE_SIZE:
    if (!parse_size(trimmed, &value->count, error))
      return FALSE;
    if (value->count == 0)
      return fail(error, RIFFLE_ERROR_USAGE, "the size must be above zero");
    return TRUE;
  case VALUE_NUMBER:
    return parse_number(trimmed, &value->number, error);
  case VALUE_CHOICE:
    value->pointer = choices_find(option->choices, trimmed, error);
    return value->pointer != NULL;
  default:
    if (!*text)
      return fail(error, RIFFLE_ERROR_USAGE, "the value is empty");
    value->pointer = text;
    return TRUE;
  }
}

static gsize value_bytes(ValueKind kind) {
  switch (kind) {
  case VALUE_FLAG:
    return sizeof(gboolean);
  case VALUE_COUNT:
  case VALUE_SIZE:
    return sizeof(guint64);
  case VALUE_NUMBER:
    return sizeof(double);
  default:
    return sizeof(const void *);
  }
}

gboolean riffle_options_set(RiffleOptions *options, const char *name, const char *value, GError **error) {
  if (!check_given(options, error) || !check_given(name, error))
    return FALSE;
  const Option *option = choices_find(&option_choices, name, error);
  if (!option)
    return FALSE;
  g_autofree char *text = g_strdup(value);
  Value parsed = {.count = 0};
  if (text && !parse_value(option, text, &parsed, error)) {
    g_prefix_error(error, "%s%s: ", option->choice.name[1] ? "--" : "-", option->choice.name);
    return FALSE;
  }
  memcpy(G_STRUCT_MEMBER_P(options, option->offset), &parsed, value_bytes(option->kind));
  if (option->given_offset)
    G_STRUCT_MEMBER(gboolean, options, option->given_offset) = text != NULL;
  g_free(options->texts[index_of(option)]);
  options->texts[index_of(option)] = g_steal_pointer(&text);
  return TRUE;
}

RiffleOptions *options_copy(const RiffleOptions *options) {
  RiffleOptions *copy = riffle_options_new();
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    riffle_options_set(copy, option->choice.name, options->texts[i], NULL);
  }
  riffle_options_set_subset(copy, options->query.subset);
  riffle_options_set_groups(copy, options->query.record_groups, options->query.probe_groups);
  return copy;
}

const char *options_get_text(const RiffleOptions *options, const char *name) {
  const Option *option = choices_find(&option_choices, name, NULL);
  g_return_val_if_fail(option, NULL);
  return options->texts[index_of(option)];
}

gboolean options_open_same_gallery(const RiffleOptions *options, const RiffleOptions *other) {
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    if (option->affects_gallery && g_strcmp0(options->texts[i], other->texts[i]) != 0)
      return FALSE;
  }
  /* The metric decides whether integers are read as bits or as vectors. */
  return options_for_gallery(options).content == options_for_gallery(other).content;
}

guint64 options_get_k(const RiffleOptions *options) {
  return query_options_get_k(&options->query);
}

gboolean options_check_for_matcher(const RiffleOptions *options, GError **error) {
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    if (option->library_advice && options->texts[i])
      return fail(error, RIFFLE_ERROR_USAGE, "the option %s is only for the command line; %s", option->choice.name,
                  option->library_advice);
  }
  return TRUE;
}

RiffleOptions *options_copy_for_matcher(const RiffleOptions *options) {
  RiffleOptions *copy = options_copy(options);
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    if (option->library_advice)
      riffle_options_set(copy, option->choice.name, NULL, NULL);
  }
  return copy;
}

GStrv options_dup_supported(const char *name, const DeviceInfo *device) {
  const Option *option = choices_find(&option_choices, name, NULL);
  g_return_val_if_fail(option && option->why_lacking, NULL);
  return modes_dup_supported(option->choices, option->why_lacking, device);
}

/* Overwrites what `files` gives, and leaves the rest. */
static void take_file_options(ReadOptions *reading, const FileOptions *files) {
  reading->format = files->format ? files->format : reading->format;
  reading->type = files->type ? files->type : reading->type;
  reading->record_bytes = files->record_bytes ? files->record_bytes : reading->record_bytes;
  reading->skip_bytes = files->skip_bytes ? files->skip_bytes : reading->skip_bytes;
  reading->bit_order = files->bit_order ? (BitOrder)files->bit_order->value : reading->bit_order;
  reading->header = files->header ? (HeaderAnswer)files->header->value : reading->header;
  reading->decimal_mark = (char)(files->decimal_mark ? files->decimal_mark->value : reading->decimal_mark);
  reading->separator = files->separator ? files->separator : reading->separator;
  reading->column = files->column ? files->column : reading->column;
  reading->id_column = files->id_column ? files->id_column : reading->id_column;
}

static ReadOptions options_for_any_file(const RiffleOptions *options) {
  /* Beside --record-bytes, --type describes the raw file, and its partner may hold another type. */
  ReadOptions reading = {.type_is_for_raw = options->files.record_bytes > 0};
  if (options->query.metric)
    reading.content = options->query.metric->compares_bits ? CONTENT_BITS : CONTENT_VECTORS;
  take_file_options(&reading, &options->files);
  return reading;
}

ReadOptions options_for_probes(const RiffleOptions *options) {
  ReadOptions reading = options_for_any_file(options);
  take_file_options(&reading, &options->probe_files);
  reading.ids_path = options->probe_ids;
  reading.masks_path = options->probe_masks;
  reading.type_is_for_raw &= !options->probe_files.type;
  reading.header_is_inherited = !options->probe_files.header;
  if (options_get_text(options, "probe-skip-bytes"))
    reading.skip_bytes = options->probe_files.skip_bytes;
  return reading;
}

ReadOptions options_for_gallery(const RiffleOptions *options) {
  ReadOptions reading = options_for_any_file(options);
  reading.ids_path = options->record_ids;
  reading.masks_path = options->record_masks;
  reading.has_limit = options->place.has_limit;
  reading.limit = options->place.limit;
  return reading;
}

RiffleGallery *riffle_gallery_open(const char *const *paths, const RiffleOptions *options, GError **error) {
  if (!check_given(paths, error))
    return NULL;
  ReadOptions reading = options ? options_for_gallery(options) : (ReadOptions){0};
  return gallery_open(paths, &reading, NULL, error);
}
