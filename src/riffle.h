/* Riffle: exact nearest-neighbour search on OpenCL devices. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* A cancelled call reports G_IO_ERROR_CANCELLED; every other failure is one of these. */
#define RIFFLE_ERROR (riffle_error_quark())
GQuark riffle_error_quark(void);

typedef enum {
  RIFFLE_ERROR_USAGE,      /* an option or argument is wrong */
  RIFFLE_ERROR_INPUT,      /* a file cannot be read or understood */
  RIFFLE_ERROR_DEVICE,     /* the device is missing, lacks a feature or failed */
  RIFFLE_ERROR_MEMORY,     /* a budget is too small, or the driver refused memory */
  RIFFLE_ERROR_OUTPUT,     /* a file cannot be written */
  RIFFLE_ERROR_CLOSED_PIPE /* whoever read the output has gone */
} RiffleError;

/* The options of `riffle match`, by their long names. Use from one thread at a time. */
typedef struct RiffleOptions RiffleOptions;

RiffleOptions *riffle_options_new(void);
void riffle_options_free(RiffleOptions *options);
/* A NULL value restores the default. A refused value changes nothing. */
gboolean riffle_options_set(RiffleOptions *options, const char *name, const char *value, GError **error);

/* Rows of one width. Probes are a gallery too. Immutable, so any number of threads may share one. */
typedef struct RiffleGallery RiffleGallery;

/* The files in the NULL-terminated `paths` count as one gallery, in order. */
RiffleGallery *riffle_gallery_open(const char *const *paths, const RiffleOptions *options, GError **error);
/* Keeps a reference to `rows`, records of packed bits, and never writes to them. */
RiffleGallery *riffle_gallery_new_bits(GBytes *rows, gsize record_bytes, GError **error);
RiffleGallery *riffle_gallery_ref(RiffleGallery *gallery);
void riffle_gallery_unref(RiffleGallery *gallery);
guint64 riffle_gallery_get_records(const RiffleGallery *gallery);

/* The matches of probe `first_probe + i` are `records` and `scores` from `offsets[i]` up to `offsets[i + 1]`, best
 * first. Batches come in probe order, and a batch's last probe may continue in the next. The arrays last until the
 * function returns. FALSE ends the search. */
typedef gboolean (*RiffleResultsFunc)(guint64 first_probe, gsize probe_count, const guint64 *offsets,
                                      const gint64 *records, const double *scores, gpointer user_data, GError **error);

/* A gallery placed on a device, ready for any number of searches. Use from one thread at a time. */
typedef struct RiffleMatcher RiffleMatcher;

RiffleMatcher *riffle_matcher_new(void);
void riffle_matcher_free(RiffleMatcher *matcher);
/* Copies the options. A placement of the same gallery stays unless an option that affects it has changed. */
gboolean riffle_matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                              GCancellable *cancellable, GError **error);
/* Blocks, and calls `on_results` on this thread. NULL probes mean `self`. After a device's failure, place the gallery
 * again. */
gboolean riffle_matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, RiffleResultsFunc on_results,
                               gpointer user_data, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleOptions, riffle_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleGallery, riffle_gallery_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleMatcher, riffle_matcher_free)

G_END_DECLS
