#include "engine/search-setup.h"

#include <string.h>

typedef struct {
  GArray *hits;
  guint64 next_probe;
} Gathering;

RiffleOptions *search_setup_options(const char *words) {
  RiffleOptions *options = riffle_options_new();
  g_auto(GStrv) settings = g_strsplit(words, " ", -1);
  for (gsize i = 0; settings[i]; i++) {
    g_auto(GStrv) pair = g_strsplit(settings[i], "=", 2);
    g_autoptr(GError) error = NULL;
    if (pair[0])
      riffle_options_set(options, pair[0], pair[1], &error);
    g_assert_no_error(error);
  }
  return options;
}

GStrv search_setup_dup_supported(const char *option_name) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) devices = devices_list(&error);
  g_assert_no_error(error);
  return options_dup_supported(option_name, devices_select(devices, NULL, NULL));
}

static gboolean gather(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer data, GError **error) {
  Gathering *gathering = data;
  g_assert_cmpuint(gathering->next_probe - first_probe, <=, 1);
  gathering->next_probe = first_probe + probe_count;
  for (gsize i = 0; i < probe_count; i++) {
    for (guint64 at = offsets[i]; at < offsets[i + 1]; at++)
      g_array_append_vals(gathering->hits, &(Hit){first_probe + i, records[at], scores[at]}, 1);
  }
  return TRUE;
}

GArray *search_setup_search(RiffleMatcher *matcher, const ReferenceTable *probes, GCancellable *cancellable,
                            GError **error) {
  g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
  Gathering gathering = {hits};
  if (!riffle_matcher_search(matcher, probes ? probes->gallery : NULL, gather, &gathering, cancellable, error))
    return NULL;
  g_assert_cmpuint(gathering.next_probe, ==, riffle_matcher_get_pass_stats(matcher)->probes);
  return g_steal_pointer(&hits);
}

GArray *search_setup_match(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes,
                           const char *words, GError **error) {
  g_test_message("%s", words);
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  return riffle_matcher_place(matcher, gallery->gallery, options, NULL, error)
             ? search_setup_search(matcher, probes, NULL, error)
             : NULL;
}

static GArray *match_checked(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes,
                             const char *words) {
  g_autoptr(GError) error = NULL;
  GArray *hits = search_setup_match(matcher, gallery, probes, words, &error);
  g_assert_no_error(error);
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  assert_hits(hits, gallery, probes, options);
  return hits;
}

void search_setup_check(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes,
                        const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_array_unref(match_checked(matcher, gallery, probes, words));
}

void search_setup_check_kernels(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes,
                                const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *portable = g_strconcat(words, " kernel=portable", NULL);
  g_autoptr(GArray) expected = match_checked(matcher, gallery, probes, portable);
  g_auto(GStrv) kernels = search_setup_dup_supported("kernel");
  for (gsize i = 2; kernels[i]; i++) {
    g_autofree char *tuned = g_strconcat(words, " kernel=", kernels[i], NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) hits = search_setup_match(matcher, gallery, probes, tuned, &error);
    if (error && strstr(error->message, "cannot run this search"))
      continue;
    g_assert_no_error(error);
    assert_same_hits(hits, expected);
  }
}

guint search_setup_count_calls(Trace *trace, const char *name, const char *label, guint64 flags) {
  TracePosition position = {0};
  TraceRecord record;
  guint count = 0;
  while (trace_read(trace, &position, &record, 1)) {
    count += record.kind == RECORD_CALL && g_str_equal(record.name, name) && g_strcmp0(record.label, label) == 0 &&
             (record.flags & flags) == flags;
  }
  return count;
}
