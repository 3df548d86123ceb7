/* A libFuzzer target for the formats that FUZZ_FORMATS lists. An input is a file, then three bytes that set options. */
#include "gallery/gallery.h"
#include "gallery/known-answers.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OPTION_BYTES 3

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

/* Besides the names of formats, "any" lets the reader tell, and "labels" also reads the file as --record-ids. */
static ReadOptions choose_options(const guint8 *bytes, const char *path) {
  static const char *const columns[] = {NULL, NULL, NULL, "1", "2", "hash", "id", "none"};
  g_auto(GStrv) names = g_strsplit(FUZZ_FORMATS, " ", -1);
  const char *name = names[bytes[0] % 16 % g_strv_length(names)];
  gboolean has_labels = g_str_equal(name, "labels"), is_raw = has_labels || g_str_equal(name, "raw");
  return (ReadOptions){
      .format = choices_find(&format_choices, is_raw ? "raw" : name, NULL),
      .content = bytes[0] / 16 % 3,
      .type = is_raw || bytes[2] >= 0xe0 ? choices_get(&value_type_choices, bytes[1] % value_type_choices.count) : NULL,
      .header = bytes[2] / 16 % 3,
      .bit_order = bytes[2] / 64 % 3,
      .record_bytes = is_raw ? bytes[1] / 8 : 0,
      .skip_bytes = is_raw ? bytes[2] / 16 : 0,
      .column = columns[bytes[1] % 8],
      .id_column = columns[bytes[1] / 8 % 8],
      .ids_path = has_labels ? path : NULL,
      .has_limit = bytes[2] % 2,
      .limit = bytes[2] / 2 % 8,
  };
}

/* Reading may fail, since a row's own dimension is checked only then. */
static void read_everything(const RiffleGallery *gallery) {
  guint64 records = riffle_gallery_get_records(gallery);
  Shape shape = gallery_get_shape(gallery);
  g_assert(shape.record_bytes > 0 && shape.record_bytes <= MAX_RECORD_BYTES);
  g_autofree guint8 *rows = g_malloc(records * shape.record_bytes);
  g_autoptr(GError) error = NULL;
  gboolean done = gallery_read(gallery, 0, records, rows, &error);
  g_assert(done == !error);
  g_autoptr(GString) id = g_string_new(NULL);
  for (guint64 record = 0; gallery_has_ids(gallery) && record < records; record++)
    g_assert(gallery_fetch_id(gallery, record, id, NULL));
  for (const char *const *warning = gallery_get_warnings(gallery); *warning; warning++)
    g_assert(g_utf8_validate(*warning, -1, NULL));
}

/* The format "answers" reads the file as --truth does. */
static void read_answers(const guint8 *bytes, const char *path) {
  AnswerScope scope = {.probes = (bytes[0] + 2) % 8,
                       .records = bytes[1],
                       .k = bytes[2] % 4,
                       .is_limited = bytes[2] / 4 % 2,
                       .is_self = bytes[2] / 8 % 2};
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) answers = known_answers_read(path, &scope, NULL, &error);
  g_assert(answers ? !error : error && error->domain == RIFFLE_ERROR && strstr(error->message, path));
  for (guint i = 0; answers && i < answers->len; i++) {
    const ProbeRecord *answer = &g_array_index(answers, ProbeRecord, i);
    g_assert(answer->probe < scope.probes && answer->record < scope.records);
  }
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  if (size < OPTION_BYTES)
    return 0;
  size -= OPTION_BYTES;
  int file = memfd_create("input", 0);
  g_assert(write(file, data, size) == (gssize)size);
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
  if (g_str_equal(FUZZ_FORMATS, "answers")) {
    read_answers(data + size, path);
    close(file);
    return 0;
  }
  ReadOptions options = choose_options(data + size, path);
  g_autofree char *named = g_strconcat(path, data[size + 1] >= 0xf0 ? ":b" : "", NULL);
  const char *paths[] = {named, data[size] >= 0xc0 ? path : NULL, NULL};

  g_autoptr(GError) error = NULL;
  g_autoptr(RiffleGallery) gallery = gallery_open(paths, &options, NULL, &error);
  g_assert(gallery ? !error : error && error->domain == RIFFLE_ERROR && strstr(error->message, path));
  if (gallery)
    read_everything(gallery);
  g_autoptr(RiffleGallery) settled = gallery ? gallery_new_settled(gallery, gallery, NULL) : NULL;
  if (settled && gallery_check(settled, NULL))
    read_everything(settled);
  close(file);
  return 0;
}
