#include "trace/import/event-file.h"

#include "support/error.h"
#include "support/units.h"
#include "trace/import/lookahead.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <zlib.h>

#define BLOCK_BYTES MIB
#define LARGEST_EVENT_BYTES (16 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct EventFile {
  char *name;
  gzFile stream;
  Progress *progress;
  json_tokener *tokener;
  Lookahead *lookahead;
  json_object *value;
  StoredEvent event;
  guint64 lines_before; /* in the blocks before this one */
  gint64 reported_bytes;
  gboolean in_object, after_event, was_cut, is_gzip_cut;
  const char *read_failure;
  const char *next, *end;
  char block[BLOCK_BYTES + 1]; /* a 0 follows `end` */
};

static guint64 count_lines(const char *from, const char *to) {
  guint64 lines = 0;
  for (; (from = memchr(from, '\n', to - from)); from++)
    lines++;
  return lines;
}

gboolean event_file_refuse(const EventFile *file, GError **error, const char *format, ...) {
  if (file->read_failure)
    return fail(error, RIFFLE_ERROR_INPUT, "cannot read %s: %s", file->name, file->read_failure);
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fail(error, RIFFLE_ERROR_INPUT, "%s, line %" G_GUINT64_FORMAT ": %s", file->name,
              file->lines_before + count_lines(file->block, file->next) + 1, cause);
}

static const char *describe_read_failure(int zlib_status, int cause) {
  if (zlib_status == Z_ERRNO)
    return g_strerror(cause);
  return zlib_status == Z_MEM_ERROR ? g_strerror(ENOMEM) : "its gzip data is damaged";
}

/* Reads the next block if this one is used up. */
static gboolean has_bytes(EventFile *file) {
  if (file->next < file->end)
    return TRUE;
  file->lines_before += count_lines(file->block, file->end);
  int length = gzread(file->stream, file->block, BLOCK_BYTES), status = Z_OK;
  int cause = errno;
  gzerror(file->stream, &status);
  /* Gzip data that is cut off is no error to gzread. */
  file->is_gzip_cut |= length == 0 && status == Z_BUF_ERROR;
  if (length < 0 && !file->read_failure)
    file->read_failure = describe_read_failure(status, cause);
  file->next = file->block;
  file->end = file->block + MAX(length, 0);
  file->block[MAX(length, 0)] = '\0';
  lookahead_parse(file->lookahead, file->block, file->end);
  gint64 offset = MAX(gzoffset(file->stream), file->reported_bytes);
  progress_advance(file->progress, offset - file->reported_bytes);
  file->reported_bytes = offset;
  return length > 0;
}

/* The next character that is not white space, or EOF. */
static int peek(EventFile *file) {
  for (; has_bytes(file); file->next++) {
    if (!g_ascii_isspace(*file->next))
      return (guchar)*file->next;
  }
  return EOF;
}

static gboolean take(EventFile *file, char wanted) {
  if (peek(file) != wanted)
    return FALSE;
  file->next++;
  return TRUE;
}

/* Leaves the value in `file->value`, or sets `was_cut`. */
static gboolean parse_value(EventFile *file, GError **error) {
  g_clear_pointer(&file->value, json_object_put);
  json_tokener_reset(file->tokener);
  for (guint64 length = 0; length <= LARGEST_EVENT_BYTES;) {
    file->was_cut = !has_bytes(file);
    if (file->was_cut)
      return TRUE;
    file->value = json_tokener_parse_ex(file->tokener, file->next, (int)(file->end - file->next));
    length += json_tokener_get_parse_end(file->tokener);
    file->next += json_tokener_get_parse_end(file->tokener);
    enum json_tokener_error status = json_tokener_get_error(file->tokener);
    if (status == json_tokener_success)
      return TRUE;
    if (status == json_tokener_error_depth)
      return event_file_refuse(file, error, "the JSON is nested more than %d deep, which no trace is", DEEPEST_NESTING);
    if (status != json_tokener_continue)
      return event_file_refuse(file, error, "the JSON is damaged: %s", json_tokener_error_desc(status));
  }
  return event_file_refuse(file, error, "an event is longer than the limit of %s", size_text(LARGEST_EVENT_BYTES).text);
}

/* Steps over an object's members up to its events. */
static gboolean find_events(EventFile *file, GError **error) {
  while (peek(file) == '"') {
    if (!parse_value(file, error))
      return FALSE;
    gboolean found = g_strcmp0(json_object_get_string(file->value), "traceEvents") == 0;
    if (!take(file, ':'))
      break;
    if (found && take(file, '['))
      return TRUE;
    if (!parse_value(file, error))
      return FALSE;
    take(file, ',');
  }
  return event_file_refuse(file, error, "this JSON is not a trace: it has no \"traceEvents\" array");
}

static gboolean open_array(EventFile *file, GError **error) {
  gsize mark_bytes = strlen(BYTE_ORDER_MARK);
  if (has_bytes(file) && memcmp(file->block, BYTE_ORDER_MARK, mark_bytes) == 0)
    file->next += mark_bytes;
  file->in_object = take(file, '{');
  if (file->in_object)
    return find_events(file, error);
  if (take(file, '['))
    return TRUE;
  return event_file_refuse(file, error, "%s; make a trace with 'riffle trace' or 'riffle match --trace'",
                           peek(file) == EOF ? "the file is empty" : "this is not Chrome trace JSON");
}

EventFile *event_file_open(const char *path, Progress *progress, GError **error) {
  g_autoptr(EventFile) file = g_new0(EventFile, 1);
  file->name = g_filename_display_name(path);
  file->next = file->end = file->block;
  file->progress = progress;
  file->tokener = json_tokener_new_ex(DEEPEST_NESTING);
  file->lookahead = lookahead_new();
  file->stream = gzopen(path, "rbe");
  if (!file->stream) {
    error_set(error, RIFFLE_ERROR_INPUT, "cannot open %s: %s", file->name, g_strerror(errno));
    return NULL;
  }
  GStatBuf status;
  progress_start(progress, "Reading the trace", g_stat(path, &status) == 0 ? status.st_size : 0);
  return open_array(file, error) ? g_steal_pointer(&file) : NULL;
}

void event_file_free(EventFile *file) {
  if (file->stream)
    gzclose(file->stream);
  json_object_put(file->value);
  json_tokener_free(file->tokener);
  lookahead_free(file->lookahead);
  g_free(file->name);
  g_free(file);
}

static gboolean check_end(EventFile *file, GError **error) {
  if ((file->in_object || peek(file) == EOF) && !file->read_failure)
    return TRUE;
  return event_file_refuse(file, error, "the JSON is damaged: text follows the trace's closing bracket");
}

gboolean event_file_next(EventFile *file, const StoredEvent **event, GError **error) {
  *event = NULL;
  gboolean separated = !file->after_event || take(file, ',');
  if (take(file, ']') || peek(file) == EOF)
    return check_end(file, error);
  if (!separated)
    return event_file_refuse(file, error, "the JSON is damaged: a comma or ']' must follow an event");
  file->after_event = TRUE;
  *event = lookahead_take(file->lookahead, &file->next);
  if (*event)
    return TRUE;
  if (!parse_value(file, error))
    return FALSE;
  if (file->was_cut)
    return check_end(file, error);
  if (!json_object_is_type(file->value, json_type_object))
    return event_file_refuse(file, error, "this JSON is not a trace: each event must be an object");
  file->event = stored_event_from_json(file->value);
  *event = &file->event;
  return TRUE;
}

gboolean event_file_was_cut(const EventFile *file) {
  return file->was_cut || file->is_gzip_cut;
}
