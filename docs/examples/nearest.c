/* nearest GALLERY PROBES METRIC: prints each probe's nearest record. */
#include <riffle.h>

static gboolean print(guint64 first, gsize probes, const guint64 *offsets, const gint64 *records, const double *scores,
                      gpointer data, GError **error) {
  for (gsize i = 0; i < probes; i++)
    if (offsets[i] < offsets[i + 1])
      g_print("%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %g\n", first + i, records[offsets[i]], scores[offsets[i]]);
  return TRUE;
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(RiffleOptions) options = riffle_options_new();
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(RiffleGallery) gallery = NULL;
  g_autoptr(RiffleGallery) probes = NULL;
  const char *gallery_files[] = {argv[1], NULL}, *probe_files[] = {argc > 2 ? argv[2] : NULL, NULL};
  gboolean done = argc == 4 && riffle_options_set(options, "metric", argv[3], &error) &&
                  riffle_options_set(options, "k", "1", &error) &&
                  (gallery = riffle_gallery_open(gallery_files, options, &error)) &&
                  (probes = riffle_gallery_open(probe_files, options, &error)) &&
                  riffle_matcher_place(matcher, gallery, options, NULL, &error) &&
                  riffle_matcher_search(matcher, probes, print, NULL, NULL, &error);
  if (!done)
    g_printerr("%s\n", error ? error->message : "usage: nearest GALLERY PROBES METRIC");
  return !done;
}
