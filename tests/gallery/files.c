#include "files.h"

#include "api/options.h"

#include <string.h>

static const ReadOptions no_options;

void write_joined(const char *path, const void *head, gsize head_bytes, const void *rest, gsize rest_bytes) {
  g_autoptr(GString) file = g_string_new_len(head, (gssize)head_bytes);
  g_string_append_len(file, rest, (gssize)rest_bytes);
  harness_write(path, file->str, (gssize)file->len);
}

void write_npy(const char *path, const char *type, gboolean fortran_order, const char *shape, const void *data,
               gsize length) {
  g_autoptr(GString) header = g_string_new_len(BYTES("\x93NUMPY\x01\x00\x00\x00"));
  g_string_append_printf(header, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", type,
                         fortran_order ? "True" : "False", shape);
  header->str[8] = (char)(header->len - 10);
  write_joined(path, header->str, header->len, data, length);
}

RiffleGallery *open_files(const char *const *paths, const ReadOptions *options) {
  g_autoptr(GError) error = NULL;
  RiffleGallery *gallery = gallery_open(paths, options ? options : &no_options, NULL, &error);
  g_assert_no_error(error);
  gallery_check(gallery, &error);
  g_assert_no_error(error);
  return gallery;
}

RiffleGallery *open_file(const char *path, const ReadOptions *options) {
  return open_files(PATHS(path), options);
}

RiffleGallery *open_paired(const char *path, const ReadOptions *options, const RiffleGallery *gallery) {
  g_autoptr(GError) error = NULL;
  g_autoptr(RiffleGallery) rows = gallery_open(PATHS(path), options ? options : &no_options, NULL, &error);
  g_assert_no_error(error);
  g_autofree char *warning = NULL;
  RiffleGallery *paired = gallery_new_paired(rows, gallery, &warning, &error);
  g_assert_no_error(error);
  g_assert_null(warning);
  return paired;
}

gboolean open_command(Inputs *inputs, const char *arguments, GError **error) {
  g_autoptr(JobSpec) spec = job_spec_new();
  g_auto(GStrv) words = g_strsplit(arguments, " ", -1);
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  gboolean is_self = g_strv_contains((const char *const *)words, "--self");
  for (char **word = words; *word; word++) {
    if (g_str_equal(*word, "--self")) {
      g_assert_true(riffle_options_set(spec->options, "self", "true", NULL));
    } else if (g_str_has_prefix(*word, "--")) {
      g_assert_true(riffle_options_set(spec->options, word[0] + 2, word[1], NULL));
      word++;
    } else if (**word) {
      g_strv_builder_add(files, *word);
    }
  }
  spec->galleries = g_strv_builder_end(files);
  if (!is_self) {
    GStrv last = spec->galleries + g_strv_length(spec->galleries) - 1;
    spec->probes = g_strdupv(last);
    g_clear_pointer(last, g_free);
  }
  return inputs_open(inputs, spec, NULL, NULL, error);
}

static GBytes *read_from(const RiffleGallery *gallery, guint64 first) {
  g_autoptr(GError) error = NULL;
  guint64 count = riffle_gallery_get_records(gallery) - first;
  gsize length = count * gallery_get_shape(gallery).record_bytes;
  guint8 *rows = g_malloc(length);
  gallery_read(gallery, first, count, rows, &error);
  g_assert_no_error(error);
  return g_bytes_new_take(rows, length);
}

GBytes *read_rows(const RiffleGallery *gallery) {
  return read_from(gallery, 0);
}

void assert_rows(const RiffleGallery *gallery, const char *shape, const void *rows, gsize length) {
  g_autofree char *shape_text = shape_dup_text(gallery_get_shape(gallery));
  g_assert_cmpstr(shape_text, ==, shape);
  guint64 records = riffle_gallery_get_records(gallery);
  gsize record_bytes = gallery_get_shape(gallery).record_bytes;
  g_assert_cmpuint(records * record_bytes, ==, length);
  for (guint64 first = 0; first < records; first += 1 + first / 2) {
    g_autoptr(GBytes) got = read_from(gallery, first);
    g_assert_cmpmem(g_bytes_get_data(got, NULL), g_bytes_get_size(got), (const char *)rows + first * record_bytes,
                    length - first * record_bytes);
  }
}

void assert_ids(const RiffleGallery *gallery, const char *ids) {
  g_autoptr(GString) joined = g_string_new(NULL), id = g_string_new(NULL);
  for (guint64 record = 0; record < riffle_gallery_get_records(gallery); record++) {
    gallery_read_id(gallery, record, id);
    g_string_append_printf(joined, "%s%s", record > 0 ? "|" : "", id->str);
  }
  g_assert_cmpstr(gallery_has_ids(gallery) ? joined->str : NULL, ==, ids);
}

void assert_warning(const RiffleGallery *gallery, const char *part) {
  g_autofree char *warnings = g_strjoinv("\n", (char **)gallery_get_warnings(gallery));
  if (part)
    assert_contains(warnings, part);
  else
    g_assert_cmpstr(warnings, ==, "");
}

void assert_failure(GError **error, RiffleError code, const char *part) {
  if (!*error)
    g_error("expected a failure that says '%s'", part);
  assert_contains((*error)->message, part);
  g_assert_error(*error, RIFFLE_ERROR, (int)code);
  g_clear_error(error);
}

void assert_refused(const char *path, const ReadOptions *options, const char *part) {
  g_autoptr(GError) error = NULL;
  g_autoptr(RiffleGallery) gallery = gallery_open(PATHS(path), options ? options : &no_options, NULL, &error);
  if (gallery && gallery_check(gallery, &error))
    g_error("expected %s to be refused with '%s'", path, part);
  assert_contains(error->message, options && options->ids_path ? options->ids_path : path);
  assert_contains(error->message, part);
  g_assert_true(error->code == RIFFLE_ERROR_INPUT || error->code == RIFFLE_ERROR_USAGE);
}

void check_text_cases(const char *path, const TextCase *cases, gsize count, const char *shape, const void *rows,
                      gsize length) {
  const char *line_ends[] = {"\n", "\r\n", "\r"};
  for (gsize i = 0; i < count * 3; i++) {
    const TextCase *test = &cases[i / 3];
    g_autoptr(GString) text = g_string_new(i % 3 == 1 ? "\xef\xbb\xbf" : "");
    g_string_append(text, test->text);
    g_string_replace(text, "\n", line_ends[i % 3], 0);
    g_autofree char *shown = g_strescape(text->str, NULL);
    g_test_message("%s", shown);
    harness_write(path, text->str, -1);
    if (test->refusal) {
      assert_refused(path, &test->options, test->refusal);
      continue;
    }
    g_autoptr(RiffleGallery) gallery = open_file(path, &test->options);
    assert_rows(gallery, shape, rows, length);
    assert_ids(gallery, test->ids);
    assert_warning(gallery, test->warning);
  }
}

void assert_prints(const char *line, const char *part) {
  g_autoptr(Outcome) outcome = harness_shell("set -e -o pipefail; %s", line);
  assert_outcome(outcome, 0, "");
  assert_contains(outcome->out, part);
}
