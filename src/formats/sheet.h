/* Text in rows and columns. Its first rows decide the separator, the header and what each column holds; every later row
 * must then agree with them. */
#pragma once

#include "formats/decoded.h"
#include "formats/rows.h"

#define NO_COLUMN G_MAXUINT

/* Counts of cells, over the rows of the preview that are typical records. */
typedef struct {
  guint16 filled, numbers, near_numbers, integers, long_integers, hex, only_hex, hashes;
  gboolean hex_varies;
  guint32 hex_digits;
} Column;

typedef struct {
  Reading *reading;
  Lines *lines;
  char separator;
  GPtrArray *preview; /* of Row */
  GPtrArray *typical; /* some of those; none in a file without records */
  Column *columns;
  guint width;
  const Row *header;  /* or NULL */
  guint header_shift; /* 1 where the header has no cell for the first column */
  guint64 first_line; /* of the records */
  guint id_column;
} Sheet;

/* `sheet` starts as zeros. */
gboolean sheet_open(Sheet *sheet, Reading *reading, GError **error);
void sheet_clear(Sheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)

/* Fills `record` from a row, or fails. */
typedef gboolean (*RowFunc)(const Sheet *sheet, const Row *row, guint8 *record, gpointer data, GError **error);
gboolean sheet_decode(Sheet *sheet, gsize record_bytes, RowFunc func, gpointer data, Decoded *decoded, GError **error);

/* The steps of `sheet_open`. */
gboolean sheet_choose_separator(Sheet *sheet, GError **error);
gboolean sheet_find_header(Sheet *sheet, GError **error);
/* The numbers and hashes in a row. */
guint row_count_values(const Row *row);
gboolean row_is_comment(const Row *row);

gboolean column_holds_numbers(const Column *column);
gboolean column_holds_long_integers(const Column *column);
gboolean column_holds_hashes(const Column *column);
/* Hex of one width, perhaps too short to be sure of. */
gboolean column_holds_hex(const Column *column);
gboolean column_holds_text(const Column *column);

/* "" where the column has no name. */
const char *sheet_get_name(const Sheet *sheet, guint column);
/* "column 2 (phash)" */
Excerpt sheet_describe(const Sheet *sheet, guint column);
/* The column that an option names, or NO_COLUMN where it names none or is meant for another input. */
gboolean sheet_find_column(const Sheet *sheet, const char *option, const char *given, guint *column, GError **error);
/* Fails, and lists the columns in `candidates`. */
gboolean sheet_refuse_choice(const Sheet *sheet, GArray *candidates, const char *content, const char *option,
                             GError **error);
/* Sets `id_column`. `hash_column` is NO_COLUMN in a number table. */
gboolean sheet_choose_ids(Sheet *sheet, guint hash_column, GError **error);

/* The readers of an open sheet. */
gboolean sheet_read_hashes(Sheet *sheet, Part *part, GError **error);
gboolean sheet_read_table(Sheet *sheet, Part *part, GError **error);
