/* What one cell of text holds. */
#pragma once

#include <glib.h>

/* The hex digits at the start of `text`. */
gsize hex_count_digits(const char *text, gsize length);
/* An odd number of digits gets a leading zero. FALSE where one is not hex. */
gboolean hex_decode(const char *digits, gsize length, guint8 *into);

/* Hex of this many digits is too long to be a word or a name. */
#define HASH_DIGITS 16
/* Hex of up to this many digits may well be a name, such as "f0" or "a123". */
#define NAME_HEX_DIGITS 4
/* No program prints more digits in a row for a number. */
#define MAX_DECIMAL_DIGITS 20

/* What follows "hash=", "0x" and PostgreSQL's "\x". */
const char *cell_skip_hash_prefix(const char *cell);
/* The digits of a cell that is all hex, else 0. */
gsize cell_count_hex(const char *cell);
/* Hex that could not be a number as programs print them. */
gboolean cell_is_only_hex(const char *cell);
/* The same, and too long to be a word or a name. */
gboolean cell_is_hash(const char *cell);
/* A hash of about `digits`, even a damaged one. */
gboolean cell_resembles_hash(const char *cell, gsize length, gsize digits);

/* With a decimal point or a decimal comma. True and False are 1 and 0. `value` may be NULL. */
gboolean cell_parse_number(const char *cell, double *value);
gboolean cell_is_truth(const char *cell);
/* Whether a number's float32, printed to the cell's digits, gives the cell again. */
gboolean cell_fits_single(const char *cell, double value);
/* The digits of a cell that is written as a whole number, else 0. */
gsize cell_count_integer(const char *cell);
/* Also as np.savetxt writes 1, "1.000000000000000000e+00", and as R writes 100000, "1e+05". */
gboolean cell_parse_whole_number(const char *cell, double *number);
/* Whether such a number has lost its last digits, as "1.23457E+11" has in a spreadsheet. */
gboolean cell_is_rounded(const char *cell, double number);
/* What stands where a value is lacking: "n/a", "#DIV/0!". */
gboolean cell_is_missing_mark(const char *cell);
/* Meant as a number or as several, even if it does not parse: "1,234.5", "(3)", "[1, 2]". */
gboolean cell_resembles_number(const char *cell);

/* How surely a column's name says that it holds ids. */
typedef enum {
  ID_NAME_NONE,
  ID_NAME_VAGUE,   /* "key", "row": ids if they are text, but numbers could be measurements */
  ID_NAME_COUNTER, /* "index", "label" */
  ID_NAME_NAME,    /* "name", "file" */
  ID_NAME_SUFFIX,  /* "image_id" */
  ID_NAME_ID,
} IdName;

IdName cell_rank_as_id_name(const char *cell);
/* "phash", "fingerprint" */
gboolean cell_is_hash_name(const char *cell);
