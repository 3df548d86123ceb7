/* What one cell of text holds. */
#pragma once

#include <glib.h>

/* The hex digits at the start of `text`. */
gsize hex_count_digits(const char *text, gsize length);
/* An odd number of digits gets a leading zero. FALSE where one is not hex. */
gboolean hex_decode(const char *digits, gsize length, guint8 *into);

/* What follows "hash=" and "0x". */
const char *cell_skip_hash_prefix(const char *cell);
/* The digits of a cell that is all hex, else 0. */
gsize cell_count_hex(const char *cell);
/* Hex that could not be a number as programs print them. */
gboolean cell_is_only_hex(const char *cell);
/* The same, and too long to be a word or a name. */
gboolean cell_is_hash(const char *cell);
/* A hash, even a damaged one. */
gboolean cell_resembles_hash(const char *cell, gsize length);

/* With a decimal point or a decimal comma. `value` may be NULL. */
gboolean cell_parse_number(const char *cell, double *value);
/* The digits of a cell that is a whole number, else 0. */
gsize cell_count_integer(const char *cell);
/* What stands where a value is lacking: "n/a", "#DIV/0!". */
gboolean cell_is_missing_mark(const char *cell);
/* Meant as a number, even if it does not parse: "1,234.5", "(3)". */
gboolean cell_resembles_number(const char *cell);

/* How surely a column of this name holds ids: 0 for no sign of it. */
int cell_rank_as_id_name(const char *cell);
