#include "model/runs/folder.h"

#include "support/error.h"
#include "trace/chrome.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define ID_PREFIX "run-"
#define ENTRY_SUFFIX ".json"
#define TRACE_SUFFIX ".trace.json.gz"
#define MAX_ENTRY_BYTES (16 * MIB)
/* An entry holds a program's command line and environment, which may hold secrets. */
#define PRIVATE_FILE 0600
#define PRIVATE_FOLDER 0700

/* A descriptor, or -1. The kernel gives up its lock however the process ends. */
typedef int FolderLock;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(FolderLock, close, -1)

static gboolean fail_on(const char *verb, const char *path, GError **error) {
  int cause = errno;
  g_autofree char *name = g_filename_display_name(path);
  return fail(error, RIFFLE_ERROR_OUTPUT, "cannot %s %s: %s", verb, name, g_strerror(cause));
}

static FolderLock lock_folder(const RunFolder *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder->path, "lock", NULL);
  if (g_mkdir_with_parents(folder->path, PRIVATE_FOLDER) != 0) {
    fail_on("make", folder->path, error);
    return -1;
  }
  int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_FILE);
  if (descriptor >= 0 && TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX)) == 0)
    return descriptor;
  fail_on("lock", path, error);
  if (descriptor >= 0)
    close(descriptor);
  return -1;
}

char *run_folder_new_id(void) {
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");
  return g_strdup_printf(ID_PREFIX "%s-%08x", time, g_random_int());
}

static char *dup_entry_path(const RunFolder *folder, const char *id) {
  return g_strconcat(folder->path, G_DIR_SEPARATOR_S, id, ENTRY_SUFFIX, NULL);
}

char *run_folder_dup_trace_path(const RunFolder *folder, const char *id) {
  return g_strconcat(folder->path, G_DIR_SEPARATOR_S, id, TRACE_SUFFIX, NULL);
}

static guint64 size_of(const char *path) {
  GStatBuf status;
  return g_stat(path, &status) == 0 ? (guint64)status.st_size : 0;
}

/* The ids of the files with this suffix. An id is plain, since it serves as the target of the window's actions. */
static GStrv dup_ids(const RunFolder *folder, const char *suffix) {
  g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
  g_autoptr(GDir) files = g_dir_open(folder->path, 0, NULL);
  for (const char *name = NULL; files && (name = g_dir_read_name(files));) {
    gsize length = strspn(name, G_CSET_a_2_z G_CSET_DIGITS "-");
    g_autofree char *id = g_strndup(name, length);
    if (g_str_has_prefix(id, ID_PREFIX) && g_str_equal(name + length, suffix))
      g_strv_builder_add(ids, id);
  }
  return g_strv_builder_end(ids);
}

static json_object *read_document(const char *path, GError **error) {
  g_autofree char *text = NULL;
  gboolean is_plausible = size_of(path) <= MAX_ENTRY_BYTES;
  if (is_plausible && !g_file_get_contents(path, &text, NULL, error))
    return NULL;
  json_object *document = text ? json_tokener_parse(text) : NULL;
  if (!document)
    error_set(error, RIFFLE_ERROR_INPUT, "Its file is damaged");
  return document;
}

static gboolean write_document(const char *path, json_object *document, GError **error) {
  const char *text = json_object_to_json_string_ext(document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  PRIVATE_FILE, error);
}

/* NULL where it has been deleted. */
static RunEntry *read_entry(const RunFolder *folder, const char *id) {
  g_autofree char *path = dup_entry_path(folder, id), *trace_path = run_folder_dup_trace_path(folder, id);
  g_autoptr(GError) error = NULL;
  g_autoptr(json_object) document = read_document(path, &error);
  if (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return NULL;
  RunEntry *entry = error ? run_entry_new_unreadable(id, error->message) : run_entry_new(id, document);
  entry->bytes = size_of(path) + size_of(trace_path);
  return entry;
}

static int compare_newest_first(gconstpointer first, gconstpointer second) {
  return strcmp((*(RunEntry *const *)second)->id, (*(RunEntry *const *)first)->id);
}

GPtrArray *run_folder_list(const RunFolder *folder) {
  GPtrArray *entries = g_ptr_array_new_with_free_func(g_object_unref);
  g_auto(GStrv) ids = dup_ids(folder, ENTRY_SUFFIX);
  for (GStrv id = ids; *id; id++) {
    RunEntry *entry = read_entry(folder, *id);
    if (entry)
      g_ptr_array_add(entries, entry);
  }
  g_ptr_array_sort(entries, compare_newest_first);
  return entries;
}

static gboolean remove_file(const char *path, GError **error) {
  if (g_unlink(path) == 0 || errno == ENOENT)
    return TRUE;
  return fail_on("delete", path, error);
}

static gboolean remove_entry(const RunFolder *folder, const char *id, GError **error) {
  g_autofree char *path = dup_entry_path(folder, id), *trace_path = run_folder_dup_trace_path(folder, id);
  return remove_file(path, error) && remove_file(trace_path, error);
}

/* Under the lock, a trace with no entry can only have been left by a process that died. */
static void remove_stray_traces(const RunFolder *folder) {
  g_auto(GStrv) ids = dup_ids(folder, TRACE_SUFFIX);
  for (GStrv id = ids; *id; id++) {
    g_autofree char *path = dup_entry_path(folder, *id);
    GStatBuf status;
    if (g_lstat(path, &status) != 0 && errno == ENOENT)
      remove_entry(folder, *id, NULL);
  }
}

/* A file that is replaced keeps its permissions, so an empty private one comes first. */
static gboolean write_trace(const char *path, Trace *trace, GError **error) {
  return g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, PRIVATE_FILE, error) &&
         trace_save(trace, path, error);
}

static guint64 count_protected_bytes(const GPtrArray *entries) {
  guint64 bytes = 0;
  for (guint i = 0; i < entries->len; i++) {
    const RunEntry *entry = entries->pdata[i];
    bytes += run_entry_is_protected(entry) ? entry->bytes : 0;
  }
  return bytes;
}

static gboolean check_room(const RunFolder *folder, const GPtrArray *others, guint64 bytes, GError **error) {
  /* One huge run must not drive out all the others. */
  if (bytes > folder->max_bytes / 2)
    return fail(error, RIFFLE_ERROR_OUTPUT, "it takes %s, which is over half of the %s that all runs may take",
                size_text(bytes).text, size_text(folder->max_bytes).text);
  if (count_protected_bytes(others) + bytes > folder->max_bytes)
    return fail(
        error, RIFFLE_ERROR_OUTPUT,
        "the baseline and the runs that are named or unreadable fill the %s that all runs may take; delete some",
        size_text(folder->max_bytes).text);
  return TRUE;
}

static void make_room(const RunFolder *folder, const GPtrArray *others, guint64 added_bytes) {
  guint64 bytes = count_protected_bytes(others) + added_bytes;
  guint count = 1;
  for (guint i = 0; i < others->len; i++) {
    const RunEntry *entry = others->pdata[i];
    if (run_entry_is_protected(entry))
      continue;
    bytes += entry->bytes;
    count++;
    if (bytes > folder->max_bytes || count > folder->max_unprotected)
      remove_entry(folder, entry->id, NULL);
  }
}

static gboolean write_entry(const RunFolder *folder, const char *id, json_object *document, Trace *trace,
                            GError **error) {
  g_autofree char *path = dup_entry_path(folder, id), *trace_path = run_folder_dup_trace_path(folder, id);
  g_autoptr(GPtrArray) others = run_folder_list(folder);
  if (!write_trace(trace_path, trace, error) || !write_document(path, document, error))
    return FALSE;
  guint64 bytes = size_of(path) + size_of(trace_path);
  if (!check_room(folder, others, bytes, error))
    return FALSE;
  make_room(folder, others, bytes);
  return TRUE;
}

gboolean run_folder_add(const RunFolder *folder, const char *id, json_object *document, Trace *trace, GError **error) {
  g_auto(FolderLock) lock = lock_folder(folder, error);
  if (lock < 0)
    return FALSE;
  remove_stray_traces(folder);
  if (write_entry(folder, id, document, trace, error))
    return TRUE;
  remove_entry(folder, id, NULL);
  return FALSE;
}

/* Only an entry that this release understands is ever rewritten. */
static json_object *read_to_change(const RunFolder *folder, const char *id, GError **error) {
  g_autoptr(RunEntry) entry = read_entry(folder, id);
  if (!entry || entry->state == ENTRY_UNREADABLE) {
    error_set(error, RIFFLE_ERROR_INPUT, "the run %s", entry ? "cannot be read" : "is not on the disk");
    return NULL;
  }
  g_autofree char *path = dup_entry_path(folder, id);
  return read_document(path, error);
}

gboolean run_folder_rename(const RunFolder *folder, const char *id, const char *name, GError **error) {
  g_auto(FolderLock) lock = lock_folder(folder, error);
  g_autoptr(json_object) document = lock >= 0 ? read_to_change(folder, id, error) : NULL;
  if (!document)
    return FALSE;
  g_autofree char *path = dup_entry_path(folder, id);
  run_document_set_name(document, name);
  return write_document(path, document, error);
}

static gboolean mark_baseline(const RunFolder *folder, const char *id, gint64 since, GError **error) {
  g_autoptr(json_object) document = read_to_change(folder, id, error);
  if (!document)
    return FALSE;
  g_autofree char *path = dup_entry_path(folder, id);
  run_document_set_baseline(document, since);
  return write_document(path, document, error);
}

/* The new one is marked first, so that a failure never leaves the user without one. */
gboolean run_folder_set_baseline(const RunFolder *folder, const char *id, GError **error) {
  g_auto(FolderLock) lock = lock_folder(folder, error);
  if (lock < 0 || (id && !mark_baseline(folder, id, g_get_real_time(), error)))
    return FALSE;
  g_autoptr(GPtrArray) entries = run_folder_list(folder);
  for (guint i = 0; i < entries->len; i++) {
    const RunEntry *entry = entries->pdata[i];
    if (entry->baseline_since != 0 && g_strcmp0(entry->id, id) != 0 && !mark_baseline(folder, entry->id, 0, error))
      return FALSE;
  }
  return TRUE;
}

gboolean run_folder_delete(const RunFolder *folder, const char *id, GError **error) {
  g_auto(FolderLock) lock = lock_folder(folder, error);
  return lock >= 0 && remove_entry(folder, id, error);
}

gboolean run_folder_delete_unprotected(const RunFolder *folder, GError **error) {
  g_auto(FolderLock) lock = lock_folder(folder, error);
  if (lock < 0)
    return FALSE;
  g_autoptr(GPtrArray) entries = run_folder_list(folder);
  for (guint i = 0; i < entries->len; i++) {
    const RunEntry *entry = entries->pdata[i];
    if (!run_entry_is_protected(entry) && !remove_entry(folder, entry->id, error))
      return FALSE;
  }
  return TRUE;
}
