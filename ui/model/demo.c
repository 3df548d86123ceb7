#include "model/demo.h"

#include "gallery/generate.h"
#include "support/error.h"

#include <errno.h>

#define DEMO_RECORDS (4 << 20)
/* Few enough that uploads show beside the scans on a CPU. */
#define DEMO_PROBES 64
#define DEMO_BITS 256
#define DEMO_SEED 1

#define GALLERY_NAME "demo-gallery.npy"
#define PROBES_NAME "demo-noisy-probes.npy"
#define TRUTH_NAME "demo-truth.tsv"

static char *dup_path(const char *name) {
  return g_build_filename(g_get_user_cache_dir(), "riffle", name, NULL);
}

/* On a device that shares the host's memory, `auto` would upload nothing. */
static const struct {
  const char *name, *value;
} settings[] = {{"metric", "hamming"}, {"transfer", "staged"}, {"chunk", "8M"}, {"buffers", "2"}};

const char *demo_get_option(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
    if (g_str_equal(settings[i].name, name))
      return settings[i].value;
  }
  return NULL;
}

gboolean demo_has_file(const char *path) {
  g_autofree char *gallery = dup_path(GALLERY_NAME);
  g_autofree char *probes = dup_path(PROBES_NAME);
  g_autofree char *truth = dup_path(TRUTH_NAME);
  return g_strcmp0(path, gallery) == 0 || g_strcmp0(path, probes) == 0 || g_strcmp0(path, truth) == 0;
}

void demo_fill_spec(JobSpec *spec) {
  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
    if (!options_get_text(spec->options, settings[i].name))
      riffle_options_set(spec->options, settings[i].name, settings[i].value, NULL);
  }
  g_strfreev(spec->galleries);
  spec->galleries = g_new0(char *, 2);
  spec->galleries[0] = dup_path(GALLERY_NAME);
  g_strfreev(spec->probes);
  spec->probes = g_new0(char *, 2);
  spec->probes[0] = dup_path(PROBES_NAME);
  g_autofree char *truth = dup_path(TRUTH_NAME);
  if (!options_get_text(spec->options, "truth") && !options_get_text(spec->options, "self"))
    riffle_options_set(spec->options, "truth", truth, NULL);
}

gboolean demo_is_read_by(const JobSpec *spec) {
  g_autofree char *gallery = dup_path(GALLERY_NAME);
  return spec->galleries && g_strv_contains((const char *const *)spec->galleries, gallery);
}

gboolean demo_prepare(const JobSpec *spec, Progress *progress, GCancellable *cancellable, GError **error) {
  g_autofree char *gallery = dup_path(GALLERY_NAME);
  g_autofree char *probes = dup_path(PROBES_NAME);
  g_autofree char *truth = dup_path(TRUTH_NAME);
  if (!demo_is_read_by(spec))
    return TRUE;
  if (g_file_test(gallery, G_FILE_TEST_EXISTS) && g_file_test(probes, G_FILE_TEST_EXISTS) &&
      g_file_test(truth, G_FILE_TEST_EXISTS))
    return TRUE;

  g_autofree char *folder = g_path_get_dirname(gallery);
  if (g_mkdir_with_parents(folder, 0700) != 0)
    return fail(error, RIFFLE_ERROR_OUTPUT, "cannot make %s for the demo: %s; set XDG_CACHE_HOME to another folder",
                folder, g_strerror(errno));
  GenerateSpec files = {.gallery_path = gallery,
                        .probes_path = probes,
                        .truth_path = truth,
                        .shape = shape_of(ELEMENT_BITS, DEMO_BITS),
                        .records = DEMO_RECORDS,
                        .probe_count = DEMO_PROBES,
                        .seed = DEMO_SEED,
                        .has_hard_probes = TRUE};
  return generate_files(&files, progress, cancellable, error);
}
