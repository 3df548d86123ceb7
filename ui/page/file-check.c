#include "page/file-check.h"

#include "api/values.h"
#include "io/input-path.h"
#include "job/job-inputs.h"
#include "model/demo.h"
#include "model/option-words.h"
#include "support/units.h"

/* Text and gzip are decoded into memory, so of a gallery above this size only the first records are read. */
#define MAX_DECODED_BYTES (32 * MIB)
#define SAMPLE_RECORDS 10000
/* Groups and subsets take time and memory for each record, so those of a larger gallery are left for the run. */
#define MAX_LABELLED_RECORDS 20000000
#define ROWS_SHOWN 3
#define BYTES_SHOWN 16
#define NUMBERS_SHOWN 8
#define CHARACTERS_SHOWN 60
#define TEXT_BYTES_READ (64 * KIB)

char *gallery_dup_detail(const RiffleGallery *gallery) {
  g_autofree char *shape = shape_dup_text(gallery_get_shape(gallery));
  guint64 records = riffle_gallery_get_records(gallery);
  return g_strdup_printf("%s %s of %s", count_text(records).text, records == 1 ? "row" : "rows", shape);
}

/* Adds one line of the user's own text, cut short and with no control characters. */
static void append_excerpt(GString *text, const char *bytes, gssize length) {
  g_autofree char *valid = g_utf8_make_valid(bytes, length);
  const char *next = valid;
  for (int shown = 0; *next && shown < CHARACTERS_SHOWN; shown++, next = g_utf8_next_char(next))
    g_string_append_unichar(text, g_unichar_iscntrl(g_utf8_get_char(next)) ? ' ' : g_utf8_get_char(next));
  if (*next)
    g_string_append(text, "…");
}

static void append_values(GString *text, Shape shape, const guint8 *row) {
  if (shape.type == ELEMENT_BITS) {
    for (gsize i = 0; i < MIN(shape.record_bytes, BYTES_SHOWN); i++)
      g_string_append_printf(text, "%02x", row[i]);
    g_string_append(text, shape.record_bytes > BYTES_SHOWN ? "…" : "");
    return;
  }
  double numbers[NUMBERS_SHOWN];
  gsize count = MIN(shape.dimension, NUMBERS_SHOWN);
  elements_to_doubles(shape.type, row, numbers, count);
  for (gsize i = 0; i < count; i++) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "%s%s", i > 0 ? " " : "", g_ascii_formatd(number, sizeof number, "%.6g", numbers[i]));
  }
  g_string_append(text, shape.dimension > count ? " …" : "");
}

static char *dup_first_rows(const RiffleGallery *gallery) {
  Shape shape = gallery_get_shape(gallery);
  g_autofree guint8 *row = g_malloc(shape.record_bytes);
  g_autoptr(GString) id = g_string_new(NULL);
  GString *text = g_string_new(NULL);
  guint count = (guint)MIN(riffle_gallery_get_records(gallery), ROWS_SHOWN);
  for (guint i = 0; i < count && gallery_read(gallery, i, 1, row, NULL); i++) {
    g_string_append_printf(text, "%s%u  ", i > 0 ? "\n" : "", i);
    gallery_read_id(gallery, i, id);
    append_excerpt(text, id->str, (gssize)id->len);
    g_string_append(text, id->len > 0 ? "  " : "");
    append_values(text, shape, row);
  }
  return g_string_free(text, FALSE);
}

/* `metric` may be NULL. */
static void preview_gallery(FilePreview *preview, const RiffleGallery *gallery, const Metric *metric) {
  GString *reading = g_string_new(NULL);
  g_string_printf(reading, "Read as %s, %s", gallery_get_format(gallery),
                  gallery_has_ids(gallery) ? "with ids" : "with no ids");
  if (metric)
    g_string_append_printf(reading, ", for %s", metric->choice.name);
  for (const char *const *warning = gallery_get_warnings(gallery); *warning; warning++) {
    g_autofree char *reworded = message_dup_for_window(*warning);
    g_string_append_printf(reading, "\n%s", reworded);
  }
  preview->detail = gallery_dup_detail(gallery);
  preview->reading = g_string_free(reading, FALSE);
  preview->rows = dup_first_rows(gallery);
}

/* A question about a text file is easier to answer with its first lines in view. */
static void preview_text(FilePreview *preview, const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInputStream) stream = g_file_read(file, NULL, NULL);
  g_autofree char *start = g_malloc0(TEXT_BYTES_READ + 1);
  gssize length = stream ? g_input_stream_read(G_INPUT_STREAM(stream), start, TEXT_BYTES_READ, NULL, NULL) : 0;
  if (length <= 0 || strlen(start) < (gsize)length)
    return;
  GString *text = g_string_new(NULL);
  const char *line = start;
  for (int i = 0; *line && i < ROWS_SHOWN; i++) {
    gsize line_length = strcspn(line, "\r\n");
    g_string_append(text, i > 0 ? "\n" : "");
    append_excerpt(text, line, (gssize)line_length);
    line += line_length + strspn(line + line_length, "\r\n");
  }
  preview->reading = g_strdup("Its first lines");
  preview->rows = g_string_free(text, FALSE);
}

/* A message starts with the name of the input, or with that of its file where the whole file is at fault. */
static gboolean is_about(const char *message, const char *path) {
  g_autofree char *file = input_path_dup_file(path, NULL), *file_name = g_filename_display_name(file);
  g_autofree char *name = g_filename_display_name(path), *whole = g_strconcat(file_name, ": ", NULL);
  return g_str_has_prefix(message, name) || g_str_has_prefix(message, whole);
}

static const char *find_path_at_fault(const FileCheck *check, const char *input, GStrv paths) {
  if (check->question)
    return g_str_equal(check->question->input, input) ? check->question->path : NULL;
  while (paths && *paths && !is_about(check->problem->message, *paths))
    paths++;
  return paths ? *paths : NULL;
}

static void mark_at_fault(FileCheck *check, FilePreview *preview, const char *input, GStrv paths) {
  const char *path = find_path_at_fault(check, input, paths);
  if (!path)
    return;
  g_free(preview->detail);
  preview->detail = g_strdup(check->problem->code == RIFFLE_ERROR_USAGE ? "Needs an answer" : "Cannot be read");
  if (!preview->rows)
    preview_text(preview, path);
}

/* A missing file passes, so that opening it says what is wrong. The demo's are made only when it runs. */
static gboolean can_read_ahead(const JobSpec *spec) {
  g_auto(GStrv) paths = inputs_dup_paths(spec);
  for (GStrv path = paths; *path; path++) {
    struct stat status;
    gboolean exists = input_path_stat(*path, &status) == 0;
    gboolean is_descriptor = g_str_equal(*path, "-") || g_str_has_prefix(*path, "/dev/std") ||
                             g_str_has_prefix(*path, "/dev/fd/") || g_str_has_prefix(*path, "/proc/");
    if (is_descriptor || (exists ? !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) : demo_has_file(*path)))
      return FALSE;
  }
  return TRUE;
}

static gboolean is_large(const char *const *paths) {
  guint64 bytes = 0;
  for (; *paths; paths++) {
    struct stat status;
    bytes += input_path_stat(*paths, &status) == 0 ? (guint64)status.st_size : 0;
  }
  return bytes > MAX_DECODED_BYTES;
}

/* Sets `is_sample` where it has read only the first records. */
static RiffleGallery *open_cheaply(const char *const *paths, ReadOptions reading, gboolean *is_sample,
                                   GCancellable *cancellable, GError **error) {
  if (!is_large(paths) || (reading.has_limit && reading.limit <= SAMPLE_RECORDS))
    return gallery_open(paths, &reading, cancellable, error);
  ReadOptions sampling = reading;
  sampling.has_limit = TRUE;
  sampling.limit = SAMPLE_RECORDS;
  sampling.ids_path = NULL;
  g_autoptr(RiffleGallery) sample = gallery_open(paths, &sampling, cancellable, error);
  if (!sample)
    return NULL;
  *is_sample = gallery_get_held_bytes(sample) > 0 && riffle_gallery_get_records(sample) == SAMPLE_RECORDS;
  return *is_sample ? g_steal_pointer(&sample) : gallery_open(paths, &reading, cancellable, error);
}

static void mark_as_sample(FilePreview *preview) {
  g_autofree char *detail = preview->detail;
  preview->detail = g_strconcat("At least ", detail, NULL);
}

/* What the two sides' widths might settle is not asked until both are there. */
static void check_probes_alone(FileCheck *check, const JobSpec *spec, GCancellable *cancellable) {
  gboolean is_sample = FALSE;
  g_autoptr(RiffleGallery) probes = open_cheaply((const char *const *)spec->probes, options_for_probes(spec->options),
                                                 &is_sample, cancellable, &check->problem);
  if (g_error_matches(check->problem, RIFFLE_ERROR, RIFFLE_ERROR_USAGE))
    g_clear_error(&check->problem);
  if (probes)
    preview_gallery(&check->probes, probes, NULL);
  if (probes && is_sample)
    mark_as_sample(&check->probes);
}

/* The two files of updates are opened one after the other, so one alone is no fault yet. */
static gboolean check_meaning(const JobSpec *spec, gboolean is_paired, GError **error) {
  const RiffleOptions *options = spec->options;
  if (is_paired && !options->update_rows == !options->update_records)
    return inputs_check(spec, error);
  return query_options_check_meaning(&options->query, error);
}

static void check_gallery(FileCheck *check, const JobSpec *spec, GCancellable *cancellable) {
  const RiffleOptions *options = spec->options;
  gboolean is_sample = FALSE;
  g_autoptr(RiffleGallery) gallery = open_cheaply((const char *const *)spec->galleries, options_for_gallery(options),
                                                  &is_sample, cancellable, &check->problem);
  const Metric *metric = gallery ? query_options_get_metric(&options->query, gallery, &check->problem) : NULL;
  g_auto(Inputs) inputs = {0};
  gboolean is_paired = metric && (spec->probes || options->query.self) &&
                       inputs_open(&inputs, spec, gallery, cancellable, &check->problem);
  if (gallery)
    preview_gallery(&check->gallery, inputs.gallery ? inputs.gallery : gallery, metric);
  if (gallery && is_sample)
    mark_as_sample(&check->gallery);
  if (is_paired && spec->probes)
    preview_gallery(&check->probes, inputs.probes, NULL);
  if (check->problem || !check_meaning(spec, is_paired, &check->problem) || !is_paired || is_sample)
    return;
  if (riffle_gallery_get_records(inputs.gallery) <= MAX_LABELLED_RECORDS &&
      !inputs_load_query(&inputs, options, cancellable, &check->problem))
    return;
  if (!options->truth)
    return;
  g_autoptr(PairReader) pairs = inputs_new_pair_reader(&inputs);
  g_autoptr(Truth) truth = truth_open(options, pairs, cancellable, &check->problem);
}

static void find_array_question(FileCheck *check, const JobSpec *spec, GCancellable *cancellable) {
  if (check->problem && !g_error_matches(check->problem, RIFFLE_ERROR, RIFFLE_ERROR_USAGE))
    return;
  check->question = array_question_find(spec, check->problem || !spec->galleries, cancellable);
  if (!check->question)
    return;
  g_clear_error(&check->problem);
  check->problem = g_error_copy(check->question->error);
}

FileCheck *file_check_new(const JobSpec *spec, GCancellable *cancellable) {
  FileCheck *check = g_new0(FileCheck, 1);
  if (!can_read_ahead(spec))
    return check;
  if (spec->galleries)
    check_gallery(check, spec, cancellable);
  else if (spec->probes)
    check_probes_alone(check, spec, cancellable);
  find_array_question(check, spec, cancellable);
  if (check->problem) {
    mark_at_fault(check, &check->gallery, "gallery", spec->galleries);
    mark_at_fault(check, &check->probes, "probes", spec->probes);
  }
  return check;
}

static void preview_clear(FilePreview *preview) {
  g_free(preview->detail);
  g_free(preview->reading);
  g_free(preview->rows);
}

void file_check_free(FileCheck *check) {
  preview_clear(&check->gallery);
  preview_clear(&check->probes);
  g_clear_error(&check->problem);
  g_clear_pointer(&check->question, array_question_free);
  g_free(check);
}
