/* The records that one file gives a gallery, and the readings that the file leaves open. */
#pragma once

#include "gallery/layout.h"
#include "gallery/read-options.h"
#include "support/error.h"

/* How a file writes bits down. */
typedef enum {
  SPELLING_VALUES, /* an array or a table, so the values and --type tell which of the others it is */
  SPELLING_BYTES,
  SPELLING_SIGNED_BYTES,
  SPELLING_WORDS,   /* integers wider than a byte, which may be numbers or a view of bytes */
  SPELLING_NUMBERS, /* integers that are known to be numbers */
  SPELLING_HEX,
  SPELLING_FPS,
  SPELLING_BOOLS,
  SPELLING_MEMORY, /* a program's own bytes, which are in the order of whatever they meet */
} Spelling;

/* Ways to read a file other than its likeliest. A reading is a set of these, and the other files' width picks one. */
typedef enum {
  VARIANT_PACKING = 1 << 0, /* zeros and ones are packed bits, and not a bit each; or the other way round */
  VARIANT_FLAT = 1 << 1, /* a 1-D array of integers is one record, and not a list of hashes; or the other way round */
  VARIANT_IDS = 1 << 2,  /* the first column of a table is ids */
  READING_COUNT = 1 << 3,
} ReadingVariant;

/* What the first values of a file look like. */
typedef struct {
  gboolean is_binary; /* each is 1 or `clear_value` */
  int clear_value;
  gboolean is_counts;   /* integers too small to be packed bits */
  gboolean fits_single; /* of a whole table of text: float32 holds every digit */
} ValueTraits;

/* Labels as int64 numbers in `source`, or as text there with the end of each, a guint64, in `ends`. */
typedef struct {
  Source *source; /* NULL: no labels */
  guint64 offset;
  GBytes *ends;
} Ids;

/* Where the bits of a record lie in its bytes. */
typedef struct {
  BitOrder order;
  guint lead;       /* the bits at the start of the bytes that are no part of the record */
  guint padding;    /* the bits that come before the record's first: `lead`, or more beside a wider file */
  guint word_bytes; /* each word of this size has its bytes reversed; 0 where none has */
} BitPlacing;

/* Starts as zeros. */
typedef struct {
  /* A reader sets these, and the members of `layout` that describe the stored rows. */
  Ids ids;
  Source *masks; /* NULL, or a mask for each record, laid out as the records are */
  const char *format;
  const char *default_metric; /* NULL: its integers may be bits or vectors */
  Rotations default_rotations;
  gboolean prefers_bits;
  Spelling spelling;
  gboolean is_bit_strings; /* hex that is likelier a digit a bit */
  gboolean is_table;       /* so its numbers were text */
  gboolean ids_are_first;  /* `ids` is a copy of the first value of each row, so it counts only if that is skipped */
  gboolean has_matrices;   /* each record has several axes */
  guint64 flat_length;     /* of a 1-D array, else 0 */
  guint variants;          /* of ReadingVariant: those that it allows */
  ValueTraits traits[2];   /* of whole rows, and of rows without their first value */
  char *first_column;      /* for the question, where VARIANT_IDS is allowed */
  char *fingerprint_type;
  GStrv value_names; /* of a table with a header, in lower case */
  guint64 decoded_bytes;
  guint64 left_out; /* the records that the limit has kept from being read, or RECORDS_UNKNOWN */

  /* What the options say of it. */
  char *shown_path; /* NULL for rows in memory */
  const ValueType *type;
  BitOrder bit_order;
  const char *option_prefix; /* "--" or "--probe-" */

  /* The reading in force. */
  Layout layout;
  guint reading;            /* of ReadingVariant */
  gboolean ids_are_settled; /* the other files allow only one answer to VARIANT_IDS */
  BitPlacing placing;       /* that of its model, if it was paired with one; else zeros */
} GalleryFile;

void ids_clear(Ids *ids);
Ids ids_copy(const Ids *ids);
/* Appends the label to `id`. */
gboolean ids_read(const Ids *ids, guint64 row, GString *id, GError **error);

GalleryFile gallery_file_copy(const GalleryFile *file);
void gallery_file_clear(GalleryFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GalleryFile, gallery_file_clear)

/* Never of width 0, even for an empty file that has no width to tell. */
Shape gallery_file_get_shape(const GalleryFile *file);
/* NULL where the reading in force has none. */
const Ids *gallery_file_get_ids(const GalleryFile *file);
const char *gallery_file_get_name(const GalleryFile *file);
gboolean gallery_file_has_type(const GalleryFile *file, TypeKind kind);

/* Fills `traits` and `variants` from the first MiB of values. */
gboolean gallery_file_sample(GalleryFile *file, GError **error);
/* Puts a reading in force. Values that cannot be bits stay numbers, and the other way round. */
gboolean gallery_file_apply(GalleryFile *file, gboolean as_bits, guint reading, GError **error);
/* Asks whatever the reading in force leaves in doubt, and reads the first records. */
gboolean gallery_file_check(const GalleryFile *file, GError **error);

/* Fails with a question about a file, which names the option that settles it. */
#define ask(source, error, format, ...)                                                                                \
  fail(error, RIFFLE_ERROR_USAGE, "%s: " format, source_get_name(source), ##__VA_ARGS__)
