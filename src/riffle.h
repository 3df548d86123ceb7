/* Riffle: exact nearest-neighbour search on OpenCL devices.
 *
 * What a `new`, `open` or `dup` function returns is the caller's. A function that takes a GError returns FALSE or NULL
 * on failure. Any GCancellable may be NULL, and may be cancelled from any thread. Freeing NULL does nothing. A
 * wrong call, such as one with a NULL that is not allowed, is a RIFFLE_ERROR_USAGE, or a critical where the function
 * takes no GError. */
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

/* The options of `riffle match`, by their long names: "k", "metric", "transfer". Those that say how to read a file are
 * for `riffle_gallery_open`. A matcher refuses those that name outputs, files of updates or the probes' ids. Use from
 * one thread at a time. NULL, in place of options, means the defaults. */
typedef struct RiffleOptions RiffleOptions;

RiffleOptions *riffle_options_new(void);
void riffle_options_free(RiffleOptions *options);
/* A flag takes "true" or "false". A NULL value restores the default. A refused value changes nothing. */
gboolean riffle_options_set(RiffleOptions *options, const char *name, const char *value, GError **error);

/* Rows of one width. Probes are a gallery too. Counted, and immutable, so any number of threads may share one. */
typedef struct RiffleGallery RiffleGallery;

/* The files in the NULL-terminated `paths` count as one gallery, in order. */
RiffleGallery *riffle_gallery_open(const char *const *paths, const RiffleOptions *options, GError **error);
/* These keep a reference to `rows`, and never write to them. `type` is "uint8", "int8", "float16", "float32" or
 * "float64". */
RiffleGallery *riffle_gallery_new_bits(GBytes *rows, gsize record_bytes, GError **error);
RiffleGallery *riffle_gallery_new_vectors(GBytes *rows, const char *type, gsize dimension, GError **error);
RiffleGallery *riffle_gallery_ref(RiffleGallery *gallery);
void riffle_gallery_unref(RiffleGallery *gallery);
guint64 riffle_gallery_get_records(const RiffleGallery *gallery);
/* The record's label, for g_free; NULL where the gallery has none or no such record, or its file has changed. */
char *riffle_gallery_dup_id(const RiffleGallery *gallery, guint64 record);

/* The matches of probe `first_probe + i` are `records` and `scores` from `offsets[i]` up to `offsets[i + 1]`, best
 * first. Batches come in probe order, and a batch's last probe may continue in the next. The arrays last until the
 * function returns. FALSE ends the search. */
typedef gboolean (*RiffleResultsFunc)(guint64 first_probe, gsize probe_count, const guint64 *offsets,
                                      const gint64 *records, const double *scores, gpointer user_data, GError **error);
typedef void (*RiffleWarningFunc)(const char *text, gpointer user_data);

/* A gallery placed on devices, ready for any number of searches. Use from one thread at a time; separate matchers may
 * run at once. Every call blocks, and calls its functions on the caller's thread. A results function may search with
 * the same matcher, but make no other call to it. After a failure of a device, of memory or of the disk, place the
 * gallery again and repeat the call that failed.
 *
 * OpenCL does not survive a fork. In a process that is forked after any gallery was placed, every matcher fails. */
typedef struct RiffleMatcher RiffleMatcher;

RiffleMatcher *riffle_matcher_new(void);
void riffle_matcher_free(RiffleMatcher *matcher);
void riffle_matcher_on_warning(RiffleMatcher *matcher, RiffleWarningFunc on_warning, gpointer user_data);
/* Copies the options, and keeps a reference to the gallery. To change the query, call it again: the gallery stays in
 * place unless an option that affects its placement has changed. It keeps its updates in any case, until another
 * gallery has been placed. With the option "limit", only the gallery's first records are placed. */
gboolean riffle_matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                              GCancellable *cancellable, GError **error);
/* With NULL probes, or the option "self", the gallery is its own probes. */
gboolean riffle_matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, RiffleResultsFunc on_results,
                               gpointer user_data, GCancellable *cancellable, GError **error);
/* Replaces `lengths[i]` bytes of the placed gallery at byte `offsets[i]`. `bytes` holds the new ones back to back, and
 * is copied. Where two updates overlap, the later wins. Updates count against the option "host-memory", and those
 * that outgrow their share of it are kept in a temporary file. */
gboolean riffle_matcher_update(RiffleMatcher *matcher, gsize count, const guint64 *offsets, const guint64 *lengths,
                               const void *bytes, GError **error);

/* An OpenCL call or other host work on the lane "Host", or a command on its queue's lane, such as "Upload". Times are
 * nanoseconds since the watch began. `label` may be NULL. */
typedef void (*RiffleEventFunc)(const char *lane, const char *name, const char *label, gint64 begin, gint64 end,
                                guint64 bytes, gpointer user_data);

/* The latest quarter of a million records of a matcher's work. Make it while the matcher is idle; it replaces any
 * earlier watch. Then use it from one thread at a time, even while another searches. It may outlast the matcher. */
typedef struct RiffleWatch RiffleWatch;

RiffleWatch *riffle_watch_new(RiffleMatcher *matcher);
void riffle_watch_free(RiffleWatch *watch);
/* Passes on the events since the last call. Returns how many records were dropped because it came too late. */
guint64 riffle_watch_drain(RiffleWatch *watch, RiffleEventFunc on_event, gpointer user_data);
/* As a trace that `riffle diagnose` and the window open, drained or not. */
gboolean riffle_watch_save(RiffleWatch *watch, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleOptions, riffle_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleGallery, riffle_gallery_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleMatcher, riffle_matcher_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleWatch, riffle_watch_free)

G_END_DECLS
