#include "trace/import/event-file.h"

#include "support/error.h"
#include "support/units.h"
#include "trace/import/members.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <zlib.h>

#define BLOCK_BYTES (256 * KIB)
#define LARGEST_EVENT_BYTES (16 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The outcome of one read. */
typedef struct {
  gzFile stream;
  int length, zlib_status, cause;
  gint64 file_offset;
  char bytes[BLOCK_BYTES];
} FileRead;

struct EventFile {
  char *name;
  FileRead read;
  gboolean reads_ahead; /* a compressed file is unpacked beside its scan, unless a read of it could block */
  GThread *reading;     /* while it is set, `read` is that thread's */
  Progress *progress;
  JsonScan scan;
  StoredEvent event;
  guint64 lines; /* how many have ended before `next` */
  gint64 reported_bytes;
  gboolean in_object, after_event, was_cut, is_gzip_cut;
  const char *read_failure;
  char *block, *next, *end; /* zeros follow `end` */
};

gboolean event_file_refuse(const EventFile *file, GError **error, const char *format, ...) {
  if (file->read_failure)
    return fail(error, RIFFLE_ERROR_INPUT, "cannot read %s: %s", file->name, file->read_failure);
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fail(error, RIFFLE_ERROR_INPUT, "%s, line %" G_GUINT64_FORMAT ": %s", file->name, file->lines + 1, cause);
}

static const char *describe_read_failure(int zlib_status, int cause) {
  if (zlib_status == Z_ERRNO)
    return g_strerror(cause);
  return zlib_status == Z_MEM_ERROR ? g_strerror(ENOMEM) : "its gzip data is damaged";
}

static gpointer read_block(gpointer data) {
  FileRead *read = data;
  read->length = gzread(read->stream, read->bytes, BLOCK_BYTES);
  read->cause = errno;
  gzerror(read->stream, &read->zlib_status);
  read->file_offset = gzoffset(read->stream);
  return NULL;
}

/* Returns FALSE at the file's end. */
static gboolean append_block(EventFile *file) {
  const FileRead *read = &file->read;
  if (file->reading)
    g_thread_join(g_steal_pointer(&file->reading));
  else
    read_block(&file->read);
  /* Gzip data that is cut off is no error to gzread. */
  file->is_gzip_cut |= read->length == 0 && read->zlib_status == Z_BUF_ERROR;
  if (read->length < 0 && !file->read_failure)
    file->read_failure = describe_read_failure(read->zlib_status, read->cause);
  if (read->length <= 0)
    return FALSE;
  file->end = mempcpy(file->end, read->bytes, read->length);
  gint64 offset = MAX(read->file_offset, file->reported_bytes);
  progress_advance(file->progress, offset - file->reported_bytes);
  file->reported_bytes = offset;
  if (file->reads_ahead && !gzdirect(read->stream))
    file->reading = g_thread_try_new("unpack", read_block, &file->read, NULL);
  return TRUE;
}

/* Reads on, after what is left of the block. Returns FALSE at the file's end. */
static gboolean read_more(EventFile *file) {
  gsize kept = file->end - file->next;
  file->next = memmove(file->block, file->next, kept);
  file->end = file->block + kept;
  /* A long event is scanned again after each read, so the reads grow with it. */
  const char *enough = file->block + MIN(2 * kept, LARGEST_EVENT_BYTES);
  while (append_block(file) && file->end < enough)
    continue;
  memset(file->end, 0, JSON_SCAN_PADDING);
  return file->end > file->block + kept;
}

static gboolean has_bytes(EventFile *file) {
  return file->next < file->end || read_more(file);
}

/* The next character that is not white space, or EOF. */
static inline int peek(EventFile *file) {
  for (; has_bytes(file); file->next++) {
    if (!g_ascii_isspace(*file->next))
      return (guchar)*file->next;
    file->lines += *file->next == '\n';
  }
  return EOF;
}

static gboolean take(EventFile *file, char wanted) {
  if (peek(file) != wanted)
    return FALSE;
  file->next++;
  return TRUE;
}

/* Leaves the value in `file->scan`, or sets `was_cut`. The value lasts only until more of the file is looked at. */
static gboolean parse_value(EventFile *file, GError **error) {
  JsonScanStatus status = json_scan(&file->scan, file->next, file->end);
  while (status == JSON_SCAN_INCOMPLETE) {
    if ((gsize)(file->end - file->next) > LARGEST_EVENT_BYTES)
      return event_file_refuse(file, error, "an event is longer than the limit of %s",
                               size_text(LARGEST_EVENT_BYTES).text);
    if (!read_more(file)) {
      file->was_cut = TRUE;
      file->next = file->end;
      return TRUE;
    }
    status = json_scan(&file->scan, file->next, file->end);
  }
  file->next = file->scan.next;
  file->lines += file->scan.lines;
  if (status == JSON_SCAN_TOO_DEEP)
    return event_file_refuse(file, error, "the JSON is nested more than %d deep, which no trace is", DEEPEST_NESTING);
  if (status == JSON_SCAN_DAMAGED)
    return event_file_refuse(file, error, "the JSON is damaged: %s", file->scan.damage);
  return TRUE;
}

/* Steps over an object's members up to its events. */
static gboolean find_events(EventFile *file, GError **error) {
  while (peek(file) == '"') {
    if (!parse_value(file, error))
      return FALSE;
    gboolean found = !file->was_cut && g_str_equal(value_text(file->scan.values), "traceEvents");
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
  if (has_bytes(file) && strncmp(file->block, BYTE_ORDER_MARK, mark_bytes) == 0)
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
  /* The system lends the rest of this memory only if a long event comes to use it. */
  file->block = g_malloc(LARGEST_EVENT_BYTES + BLOCK_BYTES + JSON_SCAN_PADDING);
  file->next = file->end = memset(file->block, 0, JSON_SCAN_PADDING);
  file->progress = progress;
  file->read.stream = gzopen(path, "rbe");
  if (!file->read.stream) {
    error_set(error, RIFFLE_ERROR_INPUT, "cannot open %s: %s", file->name, g_strerror(errno));
    return NULL;
  }
  GStatBuf status;
  file->reads_ahead = g_stat(path, &status) == 0 && S_ISREG(status.st_mode);
  progress_start(progress, "Reading the trace", file->reads_ahead ? status.st_size : 0);
  return open_array(file, error) ? g_steal_pointer(&file) : NULL;
}

void event_file_free(EventFile *file) {
  if (file->reading)
    g_thread_join(file->reading);
  if (file->read.stream)
    gzclose(file->read.stream);
  json_scan_clear(&file->scan);
  g_free(file->block);
  g_free(file->name);
  g_free(file);
}

static gboolean check_end(EventFile *file, GError **error) {
  if ((file->in_object || peek(file) == EOF) && !file->read_failure)
    return TRUE;
  return event_file_refuse(file, error, "the JSON is damaged: text follows the trace's closing bracket");
}

/* Half of the events that Riffle writes are the ends of flows, which tell a reader nothing. This steps over one that
 * has a line to itself, with its comma. */
static gboolean skip_flow(EventFile *file) {
  static const char source[] = "{\"ph\":\"s\",\"name\":\"enqueue\",", target[] = "{\"ph\":\"f\",\"name\":\"enqueue\",";
  const gsize length = sizeof source - 1;
  if ((gsize)(file->end - file->next) < length ||
      (memcmp(file->next, source, length) != 0 && memcmp(file->next, target, length) != 0))
    return FALSE;
  char *stop = file->next + length + strcspn(file->next + length, "{}\n");
  if (memcmp(stop, "},\n", 3) != 0)
    return FALSE;
  file->next = stop + 3;
  file->lines++;
  return TRUE;
}

gboolean event_file_next(EventFile *file, const StoredEvent **event, GError **error) {
  *event = NULL;
  gboolean separated = !file->after_event || take(file, ',');
  while (separated && peek(file) == '{' && skip_flow(file))
    continue;
  if (take(file, ']') || peek(file) == EOF)
    return check_end(file, error);
  if (!separated)
    return event_file_refuse(file, error, "the JSON is damaged: a comma or ']' must follow an event");
  file->after_event = TRUE;
  if (!parse_value(file, error))
    return FALSE;
  if (file->was_cut)
    return check_end(file, error);
  if (file->scan.values->type != JSON_OBJECT)
    return event_file_refuse(file, error, "this JSON is not a trace: each event must be an object");
  file->event = stored_event_from_json(file->scan.values);
  *event = &file->event;
  return TRUE;
}

gboolean event_file_was_cut(const EventFile *file) {
  return file->was_cut || file->is_gzip_cut;
}
