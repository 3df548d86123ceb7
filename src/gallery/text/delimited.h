/* Text in rows and columns. Its first rows decide the separator, the header and what each column holds; every later row
 * must then agree with them. */
#pragma once

#include "gallery/text/decoded.h"
#include "gallery/text/rows.h"

#define NO_COLUMN G_MAXUINT
/* In order of preference. The later ones also turn up within numbers and names. */
#define SEPARATORS "\t;,| "
/* More numbers than these beside a hash are more than its quality, size or time. */
#define MAX_NUMBERS_BESIDE_HASH 7

/* How many of a column's sampled cells are of each kind. */
typedef struct {
  guint16 filled;
  guint16 numbers, near_numbers; /* that parse; that parse or are meant to */
  guint16 wholes, bits, truths;  /* by value, so 3.0 is whole and -1 is a bit; True and False are bits, but not whole */
  guint16 integers;              /* written without a point */
  guint16 hex, only_hex, hashes, bit_strings;
  guint16 width_changes;                          /* from one cell of hex to the next */
  guint32 least_digits, most_digits, last_digits; /* of the hex */
} Column;

typedef struct {
  Reading *reading;
  Lines *lines;
  char separator;
  gboolean joins_lists; /* a list is one cell, even if it holds the separator and has no quotes */
  GPtrArray *preview;   /* of Row */
  GPtrArray *sample;    /* those of them that are records; none in a file without any */
  Column *columns;
  guint width;
  const Row *header;  /* or NULL */
  int header_shift;   /* where its cell 0 stands: 1 if the first column has no name, -1 if it starts with a lone '#' */
  gboolean ids_first; /* the header's form shows that the first column holds ids */
  guint64 first_line; /* of the records */
  guint id_column;
} DelimitedText;

/* `delimited` starts as zeros. */
gboolean delimited_open(DelimitedText *delimited, Reading *reading, GError **error);
/* The same, unless the records are lists in a cell. Then it sets `has_lists`, and reads them into `file`. */
gboolean delimited_open_or_read_lists(DelimitedText *delimited, Reading *reading, GalleryFile *file,
                                      gboolean *has_lists, GError **error);
void delimited_clear(DelimitedText *delimited);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DelimitedText, delimited_clear)

/* Reads the next row, as `row_read` does. */
gboolean delimited_read_row(DelimitedText *delimited, Row *row, GError **error);
/* Fills `record` from a row, or fails. */
typedef gboolean (*RowFunc)(const DelimitedText *delimited, const Row *row, guint8 *record, gpointer data,
                            GError **error);
gboolean delimited_decode(DelimitedText *delimited, gsize record_bytes, RowFunc func, gpointer data, Decoded *decoded,
                          GError **error);

/* The steps of opening. */
gboolean delimited_try_lists(DelimitedText *delimited, GalleryFile *file, gboolean *has_lists, GError **error);
gboolean delimited_parse_separator(const Reading *reading, char *separator, GError **error);
/* A row that cannot be split ends the preview, and is reported if reading gets that far. */
void delimited_take_preview(DelimitedText *delimited, char separator, GError **error);
/* Finds the header and the columns of the preview. */
gboolean delimited_examine(DelimitedText *delimited, GError **error);
gboolean delimited_choose_separator(DelimitedText *delimited, GError **error);
gboolean delimited_find_header(DelimitedText *delimited, GError **error);
/* The numbers and hashes in a row. */
guint row_count_values(const Row *row);
gboolean row_has_hash(const Row *row);
gboolean row_is_comment(const Row *row);
/* Whether a row is a comment, and not a record whose id starts with '#'. */
gboolean delimited_row_is_comment(const DelimitedText *delimited, const Row *row);

gboolean column_holds_numbers(const Column *column);
gboolean column_holds_hex(const Column *column);
gboolean column_holds_text(const Column *column);
/* Fractions, or True and False, which are never ids. */
gboolean column_holds_measures(const Column *column);
/* Whether the sampled cells of a column are whole numbers that rise by one. */
gboolean delimited_counts_up(const DelimitedText *delimited, guint column);
gboolean delimited_is_distinct(const DelimitedText *delimited, guint column);

/* "" where the column has no name. */
const char *delimited_get_name(const DelimitedText *delimited, guint column);
/* Whether a column and the next are named as "f0" and "f1" are, or "0" and "1". */
gboolean delimited_names_form_series(const DelimitedText *delimited, guint column);
/* "column 2 (phash)" */
Excerpt delimited_describe(const DelimitedText *delimited, guint column);
/* Whether a cell is the name that an option gives, in any case. `given` may be NULL, and a number is no name. */
gboolean cell_is_named(const char *cell, const char *given);
/* The column that an option names, or NO_COLUMN where it names none or is meant for another input. */
gboolean delimited_find_column(const DelimitedText *delimited, const char *option, const char *given, guint *column,
                               GError **error);
/* Fails, and lists the columns in `candidates`. */
gboolean delimited_refuse_choice(const DelimitedText *delimited, GArray *candidates, const char *content,
                                 const char *option, GError **error);
/* Whether the options or the header say that a column labels the records, so that it is no part of them. */
gboolean delimited_is_label(const DelimitedText *delimited, guint column);
/* Sets `id_column`. `hash_column` is NO_COLUMN in a number table. */
gboolean delimited_choose_ids(DelimitedText *delimited, guint hash_column, GError **error);

/* The readers of an open table. */
gboolean delimited_read_hashes(DelimitedText *delimited, GalleryFile *file, GError **error);
gboolean delimited_read_table(DelimitedText *delimited, GalleryFile *file, GError **error);
