/* Rows of one shape, from files or memory. Every function here may be called from any thread. */
#pragma once

#include "gallery/read-options.h"

/* The format of rows that a program has given in its own memory. */
#define MEMORY_FORMAT "memory"

#define RECORDS_UNKNOWN G_MAXUINT64

/* A doubt that the probes' width could settle is left open; see `gallery_check`. */
RiffleGallery *gallery_open(const char *const *paths, const ReadOptions *options, GCancellable *cancellable,
                            GError **error);
/* Keeps a reference to `rows`, whose size must be a whole number of records. */
RiffleGallery *gallery_new_memory(GBytes *rows, Shape shape);

/* For messages: valid UTF-8. */
const char *gallery_get_name(const RiffleGallery *gallery);
const char *gallery_get_format(const RiffleGallery *gallery);
Shape gallery_get_shape(const RiffleGallery *gallery);
/* The name of the metric that the format implies, or NULL where the file may hold bits or vectors. */
const char *gallery_get_default_metric(const RiffleGallery *gallery);
/* All zeros, unless the format implies rotations. */
Rotations gallery_get_default_rotations(const RiffleGallery *gallery);
/* For each bit of a record, in its user's order, where `gallery_read` puts it: 8 times its byte, plus its number from
 * that byte's lowest bit. A mask's bits lie alike, after the code's bytes. Fails for vectors. */
guint32 *gallery_dup_bit_places(const RiffleGallery *gallery, GError **error);

/* How many records it would have without a limit. Of text, and of a stream with no header, that is RECORDS_UNKNOWN. */
guint64 gallery_count_unlimited(const RiffleGallery *gallery);
/* Whether a file with so many labels or flags has one for each record. It may go on past a limit. A header, which would
 * move each to the next record, shows as one too many for the limit or for the whole gallery. */
gboolean gallery_suits_list_length(const RiffleGallery *gallery, guint64 length);

guint gallery_get_file_count(const RiffleGallery *gallery);
/* The file's first record. The count of files, as an index, gives the count of records. */
guint64 gallery_get_file_start(const RiffleGallery *gallery, guint index);
/* The path as it was given, in valid UTF-8. */
const char *gallery_get_file_name(const RiffleGallery *gallery, guint index);

/* What reading noticed and got past. NULL-terminated. */
const char *const *gallery_get_warnings(const RiffleGallery *gallery);
/* Host memory held by rows that were decoded from text or gzip. */
guint64 gallery_get_held_bytes(const RiffleGallery *gallery);
gboolean gallery_is_in_callers_memory(const RiffleGallery *gallery);
/* Whether a path no longer leads to the file as it was opened. */
gboolean gallery_is_stale(const RiffleGallery *gallery);

/* Copies records, back to back and in the gallery's shape, on the calling thread alone. */
gboolean gallery_read(const RiffleGallery *gallery, guint64 first, guint64 count, void *into, GError **error);

gboolean gallery_has_ids(const RiffleGallery *gallery);
/* Replaces the text of `id` with the record's label, which need not be UTF-8. Leaves it empty where there is none. */
void gallery_read_id(const RiffleGallery *gallery, guint64 record, GString *id);
/* The same, but reports a file of labels that can no longer be read. */
gboolean gallery_fetch_id(const RiffleGallery *gallery, guint64 record, GString *id, GError **error);

/* Fails with a question where the files can be read in two ways and nothing has settled which. */
gboolean gallery_check(const RiffleGallery *gallery, GError **error);
/* Fails where the gallery cannot be meant as its own probes. */
gboolean gallery_check_self(const RiffleGallery *gallery, GError **error);

/* `gallery` as it must be read beside `probes`, or alone if they are NULL. Their width settles what its files leave
 * open, and float64 probes make its text float64. Returns a reference to `gallery` where that changes nothing. */
RiffleGallery *gallery_new_settled(RiffleGallery *gallery, const RiffleGallery *probes, GError **error);
/* `rows` as they must be read to stand beside `gallery`: in its bit order, and with its width where `rows` is empty.
 * Numbers keep their own type, but text is float64 beside float64. Fails where the widths or kinds differ, only one
 * side has masks, or a doubt remains. `warning` is set to NULL or to a message. */
RiffleGallery *gallery_new_paired(RiffleGallery *rows, const RiffleGallery *gallery, char **warning, GError **error);
/* Paired vectors as another type of number. Reading fails for a value that the type cannot hold exactly. */
RiffleGallery *gallery_new_converted(const RiffleGallery *rows, ElementType type, GError **error);
