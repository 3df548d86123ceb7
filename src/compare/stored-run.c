#include "compare/stored-run.h"

#include "io/source.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

/* Stats list 10,000 passes at most, which take under 4 MiB. */
#define MOST_STATS_BYTES (8 * MIB)

static StoredRun *stored_run_new(const char *name) {
  StoredRun *run = g_new(StoredRun, 1);
  *run = (StoredRun){.name = g_strdup(name),
                     .setup_seconds = NAN,
                     .passes = g_array_new(FALSE, FALSE, sizeof(double)),
                     .turns = g_array_new(FALSE, FALSE, sizeof(double)),
                     .facts = g_array_new(FALSE, FALSE, sizeof(RunFact))};
  for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++)
    run->parts[kind] = g_array_new(FALSE, FALSE, sizeof(RunPart));
  return run;
}

void stored_run_free(StoredRun *run) {
  for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++)
    g_array_unref(run->parts[kind]);
  g_array_unref(run->passes);
  g_array_unref(run->turns);
  g_array_unref(run->facts);
  g_free(run->flaw);
  g_free(run->doubt);
  g_free(run->name);
  g_free(run);
}

void stored_run_add_fact(StoredRun *run, const char *name, const char *value, gboolean is_work) {
  RunFact fact = {.name = g_intern_string(name), .value = g_intern_string(value), .is_work = is_work};
  g_array_append_val(run->facts, fact);
}

/* It ends early where the file is damaged, which the reader of that kind of file then reports. */
static char *dup_head(Source *source) {
  char *head = g_malloc(MOST_STATS_BYTES + 1);
  gsize length = 0;
  while (length < MOST_STATS_BYTES) {
    gssize more = source_read_next(source, head + length, MOST_STATS_BYTES - length, NULL);
    if (more <= 0)
      break;
    length += (gsize)more;
  }
  head[length] = '\0';
  return head;
}

static gboolean looks_like_stats(const char *head) {
  gboolean is_object = head[strspn(head, " \t\r\n")] == '{';
  return is_object && !strstr(head, "\"traceEvents\"") && (strstr(head, "\"passes\"") || strstr(head, "\"records\""));
}

StoredRun *stored_run_load(const char *path, PrepareTableFunc prepare, Progress *progress, GCancellable *cancellable,
                           GError **error) {
  g_autoptr(Source) source = source_open(path, error);
  if (!source)
    return NULL;
  g_autoptr(StoredRun) run = stored_run_new(source_get_name(source));
  g_autofree char *head = dup_head(source);
  if (looks_like_stats(head))
    return stored_run_read_stats(run, head, error) ? g_steal_pointer(&run) : NULL;
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
    source_blame(source, error, "it holds no stats, and a trace to compare must be a file, not a pipe");
    return NULL;
  }
  g_autoptr(OperationTable) table = operation_table_read(path, progress, cancellable, error);
  if (!table)
    return NULL;
  prepare(table);
  stored_run_read_table(run, table);
  return g_steal_pointer(&run);
}
