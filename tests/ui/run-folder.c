/* Runs on disk: their format, their bounds, and what must never cost another run. */
#include "harness.h"

#include "../trace/script.h"
#include "model/runs/folder.h"
#include "trace/import/import.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

static RunFolder folder_named(const char *path) {
  return (RunFolder){.path = path, .max_bytes = GIB, .max_unprotected = 100};
}

/* Random sizes keep it from shrinking to nothing in gzip. */
static Trace *trace_of(guint uploads) {
  Trace *trace = trace_new(TRACE_DEFAULT_CAPACITY);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  script_queue(trace, 1, "Upload");
  for (gint64 i = 1; i <= uploads; i++)
    script_command(trace, (ScriptedCommand){i, 0, 1, TRAFFIC_UPLOAD, g_rand_int(random), i * 1000, .begin = i * 1000,
                                            .end = i * 1000 + 500});
  return trace;
}

/* Returns its id, or NULL. */
static char *add(const RunFolder *folder, guint uploads, GError **error) {
  g_autofree char *id = run_folder_new_id();
  g_autoptr(json_object) document = run_document_new(1, "app", (LinkRate){0});
  char command[] = "./app 100% caf\xe9", place[] = "/work", environment[] = "TOKEN='a b'";
  run_document_set_program(document, &(RecordedProgram){command, place, environment, TRUE});
  g_autoptr(Trace) trace = trace_of(uploads);
  return run_folder_add(folder, id, document, trace, error) ? g_steal_pointer(&id) : NULL;
}

static guint count_entries(const RunFolder *folder) {
  g_autoptr(GPtrArray) entries = run_folder_list(folder);
  return entries->len;
}

static RunEntry *dup_entry(const RunFolder *folder, const char *id) {
  g_autoptr(GPtrArray) entries = run_folder_list(folder);
  for (guint i = 0; i < entries->len; i++) {
    if (g_str_equal(((RunEntry *)entries->pdata[i])->id, id))
      return g_object_ref(entries->pdata[i]);
  }
  return NULL;
}

static void assert_whole(const RunFolder *folder, const char *id) {
  g_autoptr(RunEntry) entry = dup_entry(folder, id);
  g_assert_nonnull(entry);
  g_assert_cmpint(entry->state, ==, ENTRY_KEPT);
  g_autofree char *path = run_folder_dup_trace_path(folder, id);
  g_autoptr(GError) error = NULL;
  g_autoptr(Trace) trace = trace_load(path, TRACE_DEFAULT_CAPACITY, NULL, NULL, &error);
  g_assert_no_error(error);
  g_assert_false(trace_get_facts(trace).lacks_end);
}

static char *dup_output(const char *line) {
  g_autoptr(Outcome) outcome = harness_shell("%s", line);
  assert_outcome(outcome, 0, "");
  return g_steal_pointer(&outcome->out);
}

static void test_the_sample_opens(void) {
  g_autofree char *path = harness_dup_data("runs-1");
  RunFolder folder = folder_named(path);
  g_autoptr(GPtrArray) entries = run_folder_list(&folder);
  g_assert_cmpuint(entries->len, ==, 2);
  const RunEntry *recording = entries->pdata[0], *run = entries->pdata[1];
  assert_whole(&folder, recording->id);
  assert_whole(&folder, run->id);

  g_assert_cmpstr(run->name, ==, "Before tuning");
  g_assert_cmpint(run->baseline_since, >, 0);
  g_assert_cmpuint(run->timing.count, ==, 3);
  g_assert_cmpfloat(run->timing.low, <, run->timing.typical);
  g_assert_true(timing_is_split(&run->timing) && g_str_has_suffix(run->verdict, "-bound"));
  g_assert_cmpstr(run->spec->galleries[0], ==, "/data/caf\xe9.npy");
  g_assert_cmpstr(run->spec->probes[0], ==, "/data/my probes.npy");
  g_assert_cmpstr(options_get_text(run->spec->options, "chunk"), ==, "64K");

  g_assert_cmpuint(recording->number, ==, 2);
  g_assert_cmpstr(recording->program.command, ==, "./slow --share 100%");
  g_assert_cmpstr(recording->program.environment, ==, "WORD='a b'");
  g_assert_false(run_entry_is_protected(recording));
}

static void test_files_are_private_and_keep_any_bytes(void) {
  RunFolder folder = folder_named("private/runs");
  mode_t mask = umask(0);
  g_autofree char *id = add(&folder, 3, NULL);
  g_assert_true(run_folder_rename(&folder, id, "<b>\"x\"", NULL));
  umask(mask);
  g_autofree char *open_to_others = dup_output("find private -perm /077");
  g_assert_cmpstr(open_to_others, ==, "");
  g_autoptr(RunEntry) entry = dup_entry(&folder, id);
  g_assert_cmpstr(entry->program.command, ==, "./app 100% caf\xe9");
  g_assert_cmpstr(entry->name, ==, "<b>\"x\"");
}

static void test_the_oldest_make_room_but_never_the_protected(void) {
  RunFolder folder = folder_named("bounded");
  g_autofree char *named = add(&folder, 200, NULL), *baseline = add(&folder, 200, NULL);
  g_autofree char *oldest = add(&folder, 200, NULL), *newer = add(&folder, 200, NULL);
  g_assert_true(run_folder_rename(&folder, named, "mine", NULL) && run_folder_set_baseline(&folder, oldest, NULL) &&
                run_folder_set_baseline(&folder, baseline, NULL));
  g_autoptr(RunEntry) sample = dup_entry(&folder, newer);
  folder.max_bytes = sample->bytes * 9 / 2;
  g_autofree char *newest = add(&folder, 200, NULL);
  g_assert_cmpuint(count_entries(&folder), ==, 4);
  g_assert_null(dup_entry(&folder, oldest));

  g_autoptr(GError) too_big = NULL, no_room = NULL;
  g_assert_null(add(&folder, 1000, &too_big));
  assert_contains(too_big->message, "over half");
  folder.max_bytes = sample->bytes * 5 / 2;
  g_assert_null(add(&folder, 200, &no_room));
  assert_contains(no_room->message, "delete some");
  const char *left[] = {named, baseline, newer, newest};
  for (gsize i = 0; i < G_N_ELEMENTS(left); i++)
    assert_whole(&folder, left[i]);

  folder = (RunFolder){.path = "bounded", .max_bytes = GIB, .max_unprotected = 1};
  g_free(add(&folder, 1, NULL));
  g_assert_cmpuint(count_entries(&folder), ==, 3);
  g_assert_true(run_folder_delete_unprotected(&folder, NULL));
  g_autofree char *files = dup_output("ls -A bounded | wc -l");
  g_assert_cmpstr(files, ==, "5\n");
  assert_whole(&folder, named);
  assert_whole(&folder, baseline);
}

/* A limit on the size of files stands for the disk. Each limit lets the writing get further. */
static void test_a_full_disk_loses_no_other_run(void) {
  RunFolder folder = {.path = "full", .max_bytes = GIB, .max_unprotected = 1};
  g_autofree char *baseline = add(&folder, 3, NULL);
  g_assert_true(run_folder_set_baseline(&folder, baseline, NULL));
  g_autofree char *other = add(&folder, 3, NULL), *before = dup_output("cd full && ls -A | xargs cksum");
  struct rlimit usual;
  g_assert_no_errno(getrlimit(RLIMIT_FSIZE, &usual));
  signal(SIGXFSZ, SIG_IGN);
  static const rlim_t limits[] = {0, 100, 4000};
  for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], usual.rlim_max}));
    g_autofree char *id = add(&folder, 1000, &error);
    gboolean is_changed = limits[i] <= 100 && (run_folder_rename(&folder, other, "name", NULL) ||
                                               run_folder_set_baseline(&folder, other, NULL));
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &usual));
    g_assert_false(id || is_changed);
    assert_contains(error->message, "File too large");
    g_autofree char *after = dup_output("cd full && ls -A | xargs cksum");
    g_assert_cmpstr(after, ==, before);
  }
}

static void test_a_damaged_entry_harms_no_other_and_is_left_alone(void) {
  static const char *const texts[] = {"",
                                      "{\"format\": 1, \"program\": {\"comm",
                                      "[1]",
                                      "{\"format\": \"1\", \"job\": {}}",
                                      "{\"format\": 1}",
                                      "{\"format\": 2, \"job\": {}}"};
  RunFolder folder = {.path = "damaged", .max_bytes = GIB, .max_unprotected = 3};
  g_autofree char *good = add(&folder, 3, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autofree char *path = g_strdup_printf("damaged/run-%zu.json", i);
    harness_write(path, texts[i], -1);
  }
  harness_write(
      "damaged/run-odd.json",
      "{\"format\": 1, \"later\": 7, \"number\": -4, \"title\": 3, \"time\": {\"samples\": [null, -1, 1e999]},"
      " \"job\": {\"gallery\": [5], \"options\": {\"unknown\": \"1\"}}}",
      -1);
  harness_write("damaged/run-0.trace.json.gz", "its entry is damaged", -1);
  harness_write("damaged/run-died.trace.json.gz", "its writer died", -1);
  harness_write("damaged/notes.json", "the user's", -1);
  g_autofree char *later = add(&folder, 3, NULL);
  g_assert_false(run_folder_rename(&folder, "run-5", "name", NULL));
  g_assert_true(run_folder_rename(&folder, "run-odd", "name", NULL) && run_folder_set_baseline(&folder, good, NULL));
  assert_whole(&folder, good);
  assert_whole(&folder, later);
  g_assert_true(run_folder_delete_unprotected(&folder, NULL));

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autofree char *id = g_strdup_printf("run-%zu", i), *path = g_strconcat("damaged/", id, ".json", NULL);
    g_autofree char *text = harness_dup_contents(path);
    g_autoptr(RunEntry) entry = dup_entry(&folder, id);
    g_assert_cmpstr(text, ==, texts[i]);
    assert_contains(entry->problem, i == 5 ? "later Riffle" : "damaged");
  }
  g_autoptr(RunEntry) odd = dup_entry(&folder, "run-odd");
  g_assert_true(odd->state == ENTRY_KEPT && !odd->spec);
  g_free(dup_output("cd damaged && grep later run-odd.json && ls notes.json run-0.trace.json.gz && "
                    "test ! -e run-died.trace.json.gz"));
}

#define RUNS_OF_EACH 8

static gpointer add_and_name_some(gpointer folder) {
  GPtrArray *named = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < RUNS_OF_EACH; i++) {
    char *id = add(folder, 50, NULL);
    g_assert_nonnull(id);
    g_assert_true(run_folder_rename(folder, id, "mine", NULL) && run_folder_set_baseline(folder, id, NULL));
    g_ptr_array_add(named, id);
  }
  return named;
}

/* Each call opens the lock anew, so threads exclude each other just as processes do. */
static void test_writers_at_once_lose_nothing(void) {
  RunFolder folder = folder_named("shared");
  GThread *threads[] = {g_thread_new("a", add_and_name_some, &folder), g_thread_new("b", add_and_name_some, &folder)};
  for (gsize i = 0; i < G_N_ELEMENTS(threads); i++) {
    g_autoptr(GPtrArray) named = g_thread_join(threads[i]);
    for (guint j = 0; j < named->len; j++)
      assert_whole(&folder, named->pdata[j]);
  }
  g_autoptr(GPtrArray) entries = run_folder_list(&folder);
  guint baselines = 0;
  for (guint i = 0; i < entries->len; i++) {
    g_assert_cmpstr(((RunEntry *)entries->pdata[i])->name, ==, "mine");
    baselines += ((RunEntry *)entries->pdata[i])->baseline_since != 0;
  }
  g_assert_cmpuint(entries->len, ==, RUNS_OF_EACH * G_N_ELEMENTS(threads));
  g_assert_cmpuint(baselines, ==, 1);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/run-folder/the-sample-opens", test_the_sample_opens);
  g_test_add_func("/run-folder/private", test_files_are_private_and_keep_any_bytes);
  g_test_add_func("/run-folder/bounds", test_the_oldest_make_room_but_never_the_protected);
  g_test_add_func("/run-folder/full-disk", test_a_full_disk_loses_no_other_run);
  g_test_add_func("/run-folder/damaged", test_a_damaged_entry_harms_no_other_and_is_left_alone);
  g_test_add_func("/run-folder/writers-at-once", test_writers_at_once_lose_nothing);
  return harness_run();
}
