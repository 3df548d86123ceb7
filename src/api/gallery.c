/* The public functions that open files and arrays as a gallery, or as the probes of one. */
#include "api/values.h"
#include "gallery/memory.h"
#include "support/error.h"

static ReadOptions choose_reading(const RiffleGallery *partner, const RiffleOptions *options) {
  static const RiffleOptions defaults;
  if (!options)
    options = &defaults;
  if (!partner)
    return options_for_gallery(options);
  ReadOptions reading = options_for_probes(options);
  reading.content = gallery_get_shape(partner).type == ELEMENT_BITS ? CONTENT_BITS : CONTENT_VECTORS;
  reading.partner = partner;
  return reading;
}

static void pass_on_warnings(RiffleGallery *gallery, const RiffleGallery *partner, RiffleWarningFunc on_warning,
                             gpointer data) {
  for (const char *const *warning = gallery_get_warnings(gallery); *warning; warning++)
    on_warning(*warning, data);
  /* If the two do not fit, the search will say why. The rows may gain their masks before then. */
  g_autofree char *warning = NULL;
  if (partner)
    riffle_gallery_unref(gallery_new_paired(gallery, partner, &warning, NULL));
  if (warning)
    on_warning(warning, data);
}

RiffleGallery *riffle_gallery_open_files(const char *const *paths, const RiffleGallery *partner,
                                         const RiffleOptions *options, RiffleWarningFunc on_warning, gpointer user_data,
                                         GCancellable *cancellable, GError **error) {
  if (!check_given(paths, error))
    return NULL;
  ReadOptions reading = choose_reading(partner, options);
  RiffleGallery *gallery = gallery_open(paths, &reading, cancellable, error);
  if (gallery && on_warning)
    pass_on_warnings(gallery, partner, on_warning, user_data);
  return gallery;
}

RiffleGallery *riffle_gallery_open_array(GBytes *values, const char *type, gsize axes, const guint64 *shape,
                                         gboolean fortran_order, const char *name, const RiffleGallery *partner,
                                         const RiffleOptions *options, GError **error) {
  if (!check_given(values, error) || !check_given(type, error) || !check_given(name, error))
    return NULL;
  if (axes > 0 && !check_given(shape, error))
    return NULL;
  MemoryArray array = {
      .values = values, .name = name, .type = type, .axes = axes, .shape = shape, .fortran_order = fortran_order};
  ReadOptions reading = choose_reading(partner, options);
  return gallery_open_array(&array, &reading, error);
}
