/* Riffle: exact nearest-neighbour search on OpenCL devices.
 *
 * What a `new`, `open` or `dup` function returns is the caller's. A function that takes a GError returns FALSE or NULL
 * on failure. Any GCancellable may be NULL, and may be cancelled from any thread. Freeing NULL does nothing. A
 * wrong call, such as one with a NULL that is not allowed, is a RIFFLE_ERROR_USAGE, or a critical where the function
 * takes no GError.
 *
 * A struct whose members are shown here is made by the library alone, and later releases add members at its end. */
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

/* An OpenCL device that can run Riffle. */
typedef struct {
  guint index; /* as the option "device" takes it */
  const char *name;
  const char *type; /* "gpu", "cpu" or "other" */
  const char *platform, *version, *driver;
  gboolean is_default; /* it is used where the option "device" is not set */
  gboolean shares_host_memory;
  guint compute_units;
  guint64 memory_bytes, largest_buffer_bytes;
  /* What the options "transfer", "readback", "update" and "kernel" can be here, besides "auto". Each ends in NULL. */
  const char *const *transfers, *const *readbacks, *const *updates, *const *kernels;
} RiffleDevice;

/* Pointers to RiffleDevice, which g_ptr_array_unref frees with the array. It fails where there is no device. */
GPtrArray *riffle_devices_list(GError **error);

/* The options of `riffle match`, by their long names: "k", "metric", "transfer". Those that say how to read a file are
 * for `riffle_gallery_open`. A matcher refuses those that name outputs, files of updates or the probes' ids. Use from
 * one thread at a time. NULL, in place of options, means the defaults. */
typedef struct RiffleOptions RiffleOptions;

RiffleOptions *riffle_options_new(void);
void riffle_options_free(RiffleOptions *options);
/* A flag takes "true" or "false". A NULL value restores the default. A refused value changes nothing. */
gboolean riffle_options_set(RiffleOptions *options, const char *name, const char *value, GError **error);

typedef void (*RiffleWarningFunc)(const char *text, gpointer user_data);

/* Rows of one width. Probes are a gallery too. Counted, and immutable, so any number of threads may share one. */
typedef struct RiffleGallery RiffleGallery;

/* The files in the NULL-terminated `paths` count as one gallery, in order. */
RiffleGallery *riffle_gallery_open(const char *const *paths, const RiffleOptions *options, GError **error);
/* The same, for a gallery or, with a `partner`, for that gallery's probes or new records. Those are read as bits or as
 * vectors, as the partner was, and the options that start with "probe-" apply. `on_warning` may be NULL. */
RiffleGallery *riffle_gallery_open_files(const char *const *paths, const RiffleGallery *partner,
                                         const RiffleOptions *options, RiffleWarningFunc on_warning, gpointer user_data,
                                         GCancellable *cancellable, GError **error);
/* An array in memory, read as the same array in a .npy file would be. `type` is NumPy's, such as "<f4" or "|b1", or
 * else "bfloat16". Messages call the array `name`. It keeps a reference to `values`, and neither copies them nor writes
 * to them. */
RiffleGallery *riffle_gallery_open_array(GBytes *values, const char *type, gsize axes, const guint64 *shape,
                                         gboolean fortran_order, const char *name, const RiffleGallery *partner,
                                         const RiffleOptions *options, GError **error);
/* These keep a reference to `rows`, and never write to them. `type` is "uint8", "int8", "float16", "float32" or
 * "float64". */
RiffleGallery *riffle_gallery_new_bits(GBytes *rows, gsize record_bytes, GError **error);
RiffleGallery *riffle_gallery_new_vectors(GBytes *rows, const char *type, gsize dimension, GError **error);
/* Each record of `codes` with that of `masks`, for the metric masked-hamming. Both hold bits, of one width and count,
 * and neither is copied. To an update, a record is the bytes of its code and then those of its mask. */
RiffleGallery *riffle_gallery_new_masked(RiffleGallery *codes, RiffleGallery *masks, GError **error);
RiffleGallery *riffle_gallery_ref(RiffleGallery *gallery);
void riffle_gallery_unref(RiffleGallery *gallery);
guint64 riffle_gallery_get_records(const RiffleGallery *gallery);
/* Whether the option "limit" may have left out some of its records. */
gboolean riffle_gallery_is_cut_short(const RiffleGallery *gallery);
/* The record's label, for g_free; NULL where the gallery has none or no such record, or its file has changed. */
char *riffle_gallery_dup_id(const RiffleGallery *gallery, guint64 record);

/* Some of a gallery's records, for a search to keep to. Counted. It may be changed between searches, which is how a
 * record is removed, but not during one. */
typedef struct RiffleSubset RiffleSubset;

/* For a gallery of so many records. It starts with all of them, or with none. */
RiffleSubset *riffle_subset_new(guint64 records, gboolean has_all, GError **error);
RiffleSubset *riffle_subset_ref(RiffleSubset *subset);
void riffle_subset_unref(RiffleSubset *subset);
/* Puts these records in, or takes them out. A number out of range changes nothing. */
gboolean riffle_subset_set(RiffleSubset *subset, gsize count, const gint64 *records, gboolean are_members,
                           GError **error);

/* Which group each row of a gallery is in. Counted and immutable. Groups are numbered from 0, in the order of their
 * first rows. */
typedef struct RiffleGroups RiffleGroups;

/* `source` is as the option "record-groups" takes it: "files", "ids", "every:N" or a path. Where `rows` is cut short,
 * a file may go on to label the records that were left out. */
RiffleGroups *riffle_groups_open(const char *source, const RiffleGallery *rows, GError **error);
/* Rows with equal labels are a group. */
RiffleGroups *riffle_groups_new(gsize rows, const gint64 *labels, GError **error);
RiffleGroups *riffle_groups_ref(RiffleGroups *groups);
void riffle_groups_unref(RiffleGroups *groups);
guint64 riffle_groups_get_count(const RiffleGroups *groups);
/* For g_free; NULL where there is no such group. */
char *riffle_groups_dup_label(const RiffleGroups *groups, guint64 group);

/* The options "only", "except", "record-groups" and "probe-groups" are read again by every call that is given them.
 * These two take their place with what has been read once, and keep references. NULL means none. */
void riffle_options_set_subset(RiffleOptions *options, RiffleSubset *subset);
void riffle_options_set_groups(RiffleOptions *options, RiffleGroups *record_groups, RiffleGroups *probe_groups);

/* The matches of probe `first_probe + i` are `records` and `scores` from `offsets[i]` up to `offsets[i + 1]`, best
 * first. Batches come in probe order, and a batch's last probe may continue in the next.
 *
 * Where a side has groups, its numbers are those of groups. With the option "clusters", each record that is not alone
 * has one match: the lowest record of its cluster, with the cluster's size as the score. */
typedef struct {
  guint64 first_probe;
  gsize probe_count;
  const guint64 *offsets; /* `probe_count` + 1 of them */
  const gint64 *records;
  const double *scores;
  const gint32 *shifts;         /* each match's best rotation, in steps; NULL without rotations, and with groups */
  const double *reverse_scores; /* NULL unless "group-score" is "coverage" */
} RiffleBatch;

/* A results function takes a batch, or its members one by one. They last until it returns. FALSE ends the search. */
typedef gboolean (*RiffleBatchFunc)(const RiffleBatch *batch, gpointer user_data, GError **error);
typedef gboolean (*RiffleResultsFunc)(guint64 first_probe, gsize probe_count, const guint64 *offsets,
                                      const gint64 *records, const double *scores, gpointer user_data, GError **error);

/* A gallery placed on devices, ready for any number of searches. Use from one thread at a time; separate matchers may
 * run at once. Every call blocks, and calls its functions on the caller's thread. A results function may search with
 * the same matcher, or ask for its placement's stats, but make no other call to it. After a failure of a device, of
 * memory or of the disk, place the gallery again and repeat the call that failed.
 *
 * OpenCL does not survive a fork. In a process that is forked after devices were listed or opened, as placing
 * does, every matcher fails. */
typedef struct RiffleMatcher RiffleMatcher;

RiffleMatcher *riffle_matcher_new(void);
void riffle_matcher_free(RiffleMatcher *matcher);
void riffle_matcher_on_warning(RiffleMatcher *matcher, RiffleWarningFunc on_warning, gpointer user_data);
/* Copies the options, and keeps a reference to the gallery. To change the query, call it again: the gallery stays in
 * place unless an option that affects its placement has changed. It keeps its updates in any case, until another
 * gallery has been placed. With the option "limit", only the gallery's first records are placed. */
gboolean riffle_matcher_place(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                              GCancellable *cancellable, GError **error);
/* Takes the gallery off the devices, and forgets its updates. The devices stay open. */
void riffle_matcher_unplace(RiffleMatcher *matcher);
/* Searches with the query that `riffle_matcher_place` was given. With NULL probes, or the option "self", the gallery is
 * its own probes. With a NULL function, the matches are only counted. */
gboolean riffle_matcher_search(RiffleMatcher *matcher, RiffleGallery *probes, RiffleResultsFunc on_results,
                               gpointer user_data, GCancellable *cancellable, GError **error);
/* The same, with a query of its own. "metric", "kernel" and the rotations are the placement's unless `query` sets them.
 * The rest of what to look for, such as "k", the groups and the subset, comes from `query` alone. Its options of
 * placement must all be unset, or be those that the gallery was placed with. A NULL `query` means the placement's. */
gboolean riffle_matcher_query(RiffleMatcher *matcher, RiffleGallery *probes, const RiffleOptions *query,
                              RiffleBatchFunc on_batch, gpointer user_data, GCancellable *cancellable, GError **error);
/* Replaces `lengths[i]` bytes of the placed gallery at byte `offsets[i]`. `bytes` holds the new ones back to back, and
 * is copied. Where two updates overlap, the later wins. Updates count against the option "host-memory", and those
 * that outgrow their share of it are kept in a temporary file. */
gboolean riffle_matcher_update(RiffleMatcher *matcher, gsize count, const guint64 *offsets, const guint64 *lengths,
                               const void *bytes, GError **error);
/* The same for a gallery that is yet to be placed with `options`, so that the plan leaves memory for the updates. It
 * takes any placed gallery off the devices, and forgets the updates of any other. */
gboolean riffle_matcher_update_unplaced(RiffleMatcher *matcher, RiffleGallery *gallery, const RiffleOptions *options,
                                        gsize count, const guint64 *offsets, const guint64 *lengths, const void *bytes,
                                        GError **error);
/* An update of whole records: record i of `records`, of which there must be `count`, replaces row `rows[i]`. Numbers
 * take the gallery's type, and one that it cannot hold exactly is refused. A refusal changes nothing. */
gboolean riffle_matcher_replace(RiffleMatcher *matcher, gsize count, const guint64 *rows, RiffleGallery *records,
                                GError **error);

/* These two are optional, and do early what a later call would do. The first opens the devices that the option "device"
 * names, as placing would; it takes a placed gallery off any others. The second builds and tests the kernel for these
 * probes and this query, as their first search would. */
gboolean riffle_matcher_open_devices(RiffleMatcher *matcher, const RiffleOptions *options, GError **error);
gboolean riffle_matcher_prepare(RiffleMatcher *matcher, RiffleGallery *probes, const RiffleOptions *query,
                                GError **error);

/* For one of `size` processes that search a gallery together, `local_size` of them on this machine. The matcher then
 * places only this rank's share of the records, which keep their numbers, and the caller merges the ranks' matches. A
 * score that overflows comes as infinity, since another rank's may displace it. A machine's processes divide its memory
 * and, unless "device" is set, take its best devices in turn. All zeros means alone. After a change, place again. */
gboolean riffle_matcher_set_share(RiffleMatcher *matcher, guint rank, guint size, guint local_rank, guint local_size,
                                  GError **error);

/* How ranks talk to rank 0. Messages arrive whole and in order, and may be empty. Rank 0 only receives. */
typedef void (*RiffleSendFunc)(const void *message, gsize length, gpointer user_data);
typedef GBytes *(*RiffleReceiveFunc)(guint rank, gpointer user_data, GError **error);

/* With these, the matchers merge their shares themselves: every rank makes the same search, and rank 0's results
 * function gets the whole gallery's matches. A share needs them for "ratio", "mutual", "clusters", votes and coverage,
 * which no caller could merge. NULL functions undo it. */
void riffle_matcher_set_exchange(RiffleMatcher *matcher, RiffleSendFunc send, RiffleReceiveFunc receive,
                                 gpointer user_data);

/* How a gallery is placed. The strings last as long as the process. */
typedef struct {
  const char *devices; /* their names, one a line */
  guint device_count;
  /* Where devices differ, each of these five is several names joined by " + ". */
  const char *device, *transfer, *readback;
  const char *kernel;        /* of the latest search; NULL until a kernel is built */
  const char *update;        /* NULL where nothing was updated */
  const char *metric;        /* of the latest search, or before that of the placement's query */
  const char *rest_transfer; /* how "resident" streams what does not fit, or NULL */
  const char *reason;        /* why "auto" picked the transfer mode, or NULL */
  gboolean shares_host_memory;
  gboolean reused; /* the latest call to place it found it in place already */
  guint64 records, record_bytes;
  guint64 resident_records; /* that stay in device memory */
  guint64 chunks, chunk_bytes;
  guint buffers;
  guint64 device_bytes_peak, host_bytes_peak;
  double setup_seconds; /* spent on opening devices, placing, preparing and updating */
} RifflePlacementStats;

/* What one search did. */
typedef struct {
  gint64 begin, end; /* from the call to results in hand, in nanoseconds of CLOCK_MONOTONIC */
  guint64 probes, matches;
  guint64 uploaded_bytes; /* of the gallery, by commands that move it */
  guint64 scanned_bytes;
  guint64 scans;          /* launches of the kernel */
  guint64 repeated_scans; /* those that overflowed or misjudged a limit, and were made again */
  guint64 candidates;     /* pairs that the devices passed to the host */
  guint64 seed_records;   /* scanned as samples, to tighten the limits */
  gboolean met_unscored;  /* some record holds NaN or infinity */
} RifflePassStats;

/* Both are the matcher's, and hold until it next places, searches or updates. The first is NULL where no gallery is
 * placed. The second is of the latest search, and all zeros before any. */
const RifflePlacementStats *riffle_matcher_get_placement_stats(RiffleMatcher *matcher);
const RifflePassStats *riffle_matcher_get_pass_stats(RiffleMatcher *matcher);

/* How far a matcher's call has come. Any thread may read it, at any time. */
typedef struct RiffleProgress RiffleProgress;

RiffleProgress *riffle_progress_new(void);
void riffle_progress_free(RiffleProgress *progress);
/* Static text that names the latest stage, such as "Placing" or "Searching"; NULL before the first. */
const char *riffle_progress_get_stage(RiffleProgress *progress);
/* How much of that stage is done, from 0 to 1, or below 0 where that is unknown. */
double riffle_progress_get_fraction(RiffleProgress *progress);
/* The matcher borrows `progress`, and reports to it until it is given another or NULL. */
void riffle_matcher_set_progress(RiffleMatcher *matcher, RiffleProgress *progress);

/* An OpenCL call or other host work on the lane "Host", or a command on its queue's lane, such as "Upload". Times are
 * nanoseconds since the watch began. `label` may be NULL. */
typedef void (*RiffleEventFunc)(const char *lane, const char *name, const char *label, gint64 begin, gint64 end,
                                guint64 bytes, gpointer user_data);

/* The latest quarter of a million records of a matcher's work. Make it while the matcher is idle; it replaces any
 * earlier watch. Then use it from one thread at a time, even while another searches. It may outlast the matcher. */
typedef struct RiffleWatch RiffleWatch;

RiffleWatch *riffle_watch_new(RiffleMatcher *matcher);
void riffle_watch_free(RiffleWatch *watch);
/* An idle matcher records into this watch from now on or, with NULL, stops recording. */
void riffle_matcher_set_watch(RiffleMatcher *matcher, RiffleWatch *watch);
/* Passes on the events since the last call. Returns how many records were dropped because it came too late. */
guint64 riffle_watch_drain(RiffleWatch *watch, RiffleEventFunc on_event, gpointer user_data);
/* As a trace that `riffle diagnose` and the window open, drained or not. */
gboolean riffle_watch_save(RiffleWatch *watch, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleOptions, riffle_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleGallery, riffle_gallery_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleSubset, riffle_subset_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleGroups, riffle_groups_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleMatcher, riffle_matcher_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleProgress, riffle_progress_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleWatch, riffle_watch_free)

G_END_DECLS
