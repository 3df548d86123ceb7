/* A file that appears whole or not at all. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct Output Output;

/* A NULL path, or "-", is standard output. Devices, pipes and descriptors such as /dev/fd/3 are written directly. A
 * file that is replaced keeps its owner and permissions. On a terminal, control characters are escaped. */
Output *output_open(const char *path, GError **error);
/* Standard output, for text that people read. It is always escaped, since a pipe may end at a terminal. */
Output *output_open_report(GError **error);
/* As `output_open`, for a writer that opens the file by its temporary path. That is NULL where it is written directly.
 */
Output *output_open_named(const char *path, GError **error);
const char *output_get_temporary_path(const Output *output);
/* Removes what was not committed, and leaves an earlier file of that name untouched. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

FILE *output_get_stream(Output *output);
/* Adds to the stream, and reports a write that has failed so far. Many bytes at once bypass the stream's buffer. */
gboolean output_write(Output *output, const void *bytes, gsize length, GError **error);
/* For a file of known size that several threads fill, in place of the stream. */
gboolean output_check_room(Output *output, guint64 bytes, GError **error);
gboolean output_write_at(Output *output, guint64 offset, const void *bytes, gsize length, GError **error);
/* Reports a write that has failed so far. */
gboolean output_check(Output *output, GError **error);
/* Writes out everything, so that a run with several outputs learns of a full disk before it commits any. */
gboolean output_flush(Output *output, GError **error);
gboolean output_commit(Output *output, GError **error);

/* Whether the path is "-", or another name for where standard output goes. */
gboolean output_path_is_standard(const char *path);
/* Refuses an output that is an input, standard input or another output, under any name. Both lists are
 * NULL-terminated, and "-" is the standard stream. */
gboolean outputs_check_distinct(const char *const *outputs, const char *const *inputs, GError **error);
/* Removes every uncommitted file, for a process that is about to exit without unwinding. Any thread may call it. */
void outputs_abandon(void);
