/* What the reader of each format is given, and what the readers share. */
#pragma once

#include "gallery/binary/array.h"
#include "gallery/container/array-choice.h"
#include "gallery/gallery-file.h"
#include "gallery/gallery.h"

typedef struct Format Format;
typedef struct ContainerKind ContainerKind;

typedef struct {
  const Format *format;
  const char *path; /* as it was given */
  Source *source;
  /* Where `source` is one array of a file that may hold several: that file's format, and the array's header. */
  const Format *container;
  ArrayHeader array;
  const ReadOptions *options;
  const GalleryFile *partner; /* the gallery's model, where these are its probes; else NULL */
  gboolean is_later_file;
  GStrv earlier_names;   /* the `value_names` of the partner, or else of this gallery's first file */
  const ValueType *type; /* that of the options, if it applies to this file */
  Content content;       /* that of the options, or what the type implies */
  guint64 limit;         /* the most records wanted of this file */
  GCancellable *cancellable;
  GPtrArray *warnings; /* NULL for a file that goes with a gallery, such as its groups */
} Reading;

typedef gboolean (*ReadFunc)(Reading *reading, GalleryFile *file, GError **error);

struct Format {
  Choice choice;
  ReadFunc read;
  gboolean is_text;
  const char *extensions[3]; /* with their dots */
  /* Whether a file that starts with these bytes, padded with zeros, says that it has this format. May be NULL. */
  gboolean (*has_magic)(const char *start);
  Stored stored;                  /* where the format's name gives it */
  const ContainerKind *container; /* where a file holds named arrays, else NULL */
};

extern const ContainerKind npz_container, safetensors_container, hdf5_container;

gboolean npy_has_magic(const char *start);
gboolean npz_has_magic(const char *start);
gboolean safetensors_has_magic(const char *start);
gboolean faiss_has_magic(const char *start);
gboolean fps_has_magic(const char *start);
/* An object with a key, perhaps within an array. It is no magic, since a binary file's count may look the same. */
gboolean json_has_start(const char *start);

/* Whether a file that starts with these bytes, and has this size, is laid out as .ibin. */
gboolean ibin_has_size(const char *start, guint64 size);

/* An array is a .npy, or one that `reading_open` has picked from a container. */
gboolean reading_is_array(const Reading *reading, const char *start);
gboolean array_read_header(Reading *reading, ArrayHeader *header, GError **error);
gboolean array_read(Reading *reading, GalleryFile *file, GError **error);
/* As `labels_read`. */
gboolean array_read_labels(Reading *reading, const RiffleGallery *rows, GalleryFile *file, GError **error);
/* Sets the offset, the stored type and the records of a list of integers or bools, or refuses any other array. */
gboolean array_find_integers(Reading *reading, Layout *list, GError **error);
/* Reads an array of integers in which each value of a 1-D array is a row, or refuses any other. */
gboolean array_read_integer_rows(Reading *reading, GalleryFile *file, GError **error);
gboolean ibin_read(Reading *reading, GalleryFile *file, GError **error);
gboolean vecs_read(Reading *reading, GalleryFile *file, GError **error);
gboolean bin_read(Reading *reading, GalleryFile *file, GError **error);
gboolean faiss_read(Reading *reading, GalleryFile *file, GError **error);
gboolean raw_read(Reading *reading, GalleryFile *file, GError **error);
gboolean fps_read(Reading *reading, GalleryFile *file, GError **error);
gboolean hashes_read(Reading *reading, GalleryFile *file, GError **error);
gboolean hash64_read(Reading *reading, GalleryFile *file, GError **error);
gboolean table_read(Reading *reading, GalleryFile *file, GError **error);
gboolean json_read(Reading *reading, GalleryFile *file, GError **error);
/* A hash list or a number table, whichever the text holds. */
gboolean text_read(Reading *reading, GalleryFile *file, GError **error);
/* An array of labels, or a label a line, for the records of `rows`. More may follow where that is cut short. */
gboolean labels_read(Reading *reading, const RiffleGallery *rows, GalleryFile *file, GError **error);

/* Opens FILE or FILE:NAME, and picks the array where the file is a container. Sets `path`, `source`, `container` and
 * `array`, and returns the source, which the caller owns. */
Source *reading_open(Reading *reading, const char *path, ArrayRole role, GError **error);
/* Sets `container`, to NULL for a file of any other format. Fails if the path names an array of such a file. */
gboolean format_find_container(Reading *reading, gboolean has_array_name, GError **error);
/* Reads `source` in the format that its start, its name or the options give it. */
gboolean format_read(Reading *reading, GalleryFile *file, GError **error);
/* A gallery of one source that is open already. The reading has that, its options, its container and its array. */
RiffleGallery *gallery_open_source(Reading reading, GError **error);

/* Refuses a file that starts as a well-known format that is not read, and names that format. */
gboolean foreign_check_start(const Reading *reading, const char *start, GError **error);

/* "--" or "--probe-", for the names of options in messages. */
const char *reading_get_prefix(const Reading *reading);
/* Puts the file's name before the message. */
void reading_warn(Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);
void reading_warn_of_title(Reading *reading, guint64 last_line);
#define START_BYTES 64
/* Fills `start` with the file's first bytes, padded with zeros. Returns how many there are, or -1. */
gssize reading_fetch_start(Reading *reading, char start[START_BYTES + 1], GError **error);
gboolean reading_fetch(Reading *reading, guint64 offset, gsize length, void *into, GError **error);

/* Reaches an end that a header claims, unless that would unpack more than may be held. */
gboolean reading_reach_claim(Reading *reading, guint64 end, GError **error);

#define RECORDS_TO_THE_END G_MAXUINT64

/* Finishes a binary file whose layout has its offset, stored type, values and the records that its header claims:
 * holds that claim to the file's size, applies the limit, and sets the source, the shape and a default metric. */
gboolean reading_settle(Reading *reading, GalleryFile *file, gboolean as_bits, GError **error);
/* Samples the values of a file whose rows are all there, and gives it its likeliest reading and a default metric. */
gboolean reading_interpret(Reading *reading, GalleryFile *file, gboolean as_bits, GError **error);
/* Whether the source goes on after the rows of a settled file that the limit did not shorten. */
gboolean reading_has_surplus(const Reading *reading, const GalleryFile *file);
