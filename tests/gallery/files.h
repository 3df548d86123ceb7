/* Writing small inputs, and checking how they are read. A NULL `options` means none. */
#pragma once

#include "gallery/gallery.h"
#include "harness.h"
#include "job/job-inputs.h"

#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OPTIONS(...) (&(ReadOptions){__VA_ARGS__})
#define AS_BITS OPTIONS(.content = CONTENT_BITS)
#define AS_VECTORS OPTIONS(.content = CONTENT_VECTORS)
#define AS_FORMAT(name) OPTIONS(.format = choices_find(&format_choices, name, NULL))
#define TYPE(name) ((const ValueType *)choices_find(&value_type_choices, name, NULL))
#define LIMIT(records) OPTIONS(.has_limit = TRUE, .limit = (records))
/* A string literal and its length, so that it may hold zero bytes. */
#define BYTES(literal) literal, sizeof(literal) - 1

void write_joined(const char *path, const void *head, gsize head_bytes, const void *rest, gsize rest_bytes);
/* `shape` is the text inside the tuple. */
void write_npy(const char *path, const char *type, gboolean fortran_order, const char *shape, const void *data,
               gsize length);

RiffleGallery *open_files(const char *const *paths, const ReadOptions *options);
RiffleGallery *open_file(const char *path, const ReadOptions *options);
RiffleGallery *open_paired(const char *path, const ReadOptions *options, const RiffleGallery *gallery);
/* Opens the files of a command line of `riffle match`, whose words are split at spaces. An option's value follows it.
 */
gboolean open_command(Inputs *inputs, const char *arguments, GError **error);
GBytes *read_rows(const RiffleGallery *gallery);

/* Checks the shape, and every record, read all at once and from each start. */
void assert_rows(const RiffleGallery *gallery, const char *shape, const void *rows, gsize length);
/* The ids, joined by '|'. NULL means none. */
void assert_ids(const RiffleGallery *gallery, const char *ids);
/* NULL means no warning. */
void assert_warning(const RiffleGallery *gallery, const char *part);
/* Checks and clears the error. */
void assert_failure(GError **error, RiffleError code, const char *part);
/* Runs a line of shell that must succeed, and checks part of what it prints. */
void assert_prints(const char *line, const char *part);
/* Also checks that the message names the file. */
void assert_refused(const char *path, const ReadOptions *options, const char *part);

/* A text file that gives the expected records with these ids and this warning, or is refused with `refusal`. */
typedef struct {
  const char *text;
  const char *ids, *warning, *refusal;
  ReadOptions options;
} TextCase;

/* Tries each with every kind of line end, and with a byte-order mark. */
void check_text_cases(const char *path, const TextCase *cases, gsize count, const char *shape, const void *rows,
                      gsize length);
