/* The lines of a text source, whatever ends them, without byte-order marks. */
#pragma once

#include "gallery/reader.h"
#include "support/units.h"

#define MAX_LINE_BYTES (16 * MIB)

/* The text has no terminator, and lasts until the next line is read. */
typedef struct {
  const char *text;
  gsize length;
  guint64 number;
} Line;

typedef struct Lines Lines;

Lines *lines_new(Reading *reading);
void lines_free(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_free)

/* FALSE at the end, or after a failure, which `lines_check` then reports. */
gboolean lines_next(Lines *lines, Line *line);
gboolean lines_check(const Lines *lines, GError **error);
/* Goes back to the first line. With `preview`, keeps what it reads for the next rewind, and ends early in a long file.
 * Only the first pass and those that follow a preview may start this way. */
void lines_rewind(Lines *lines, gboolean preview);

/* Keeps the lines that follow, until `lines_release`, which may go back to the first of them. */
void lines_hold(Lines *lines);
void lines_release(Lines *lines, gboolean goes_back);

/* Like `refuse`, with the line's number. */
#define refuse_line(reading, number, error, format, ...)                                                               \
  refuse((reading)->source, error, "line %" G_GUINT64_FORMAT ": " format, number, ##__VA_ARGS__)

typedef struct {
  char text[192];
} Excerpt;

/* "line 3" */
Excerpt line_place(guint64 number);
/* The start of some text, fit for a message. A length of -1 means up to its terminator. */
Excerpt excerpt(const char *text, gssize length);
