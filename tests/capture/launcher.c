/* The launcher as a library: loaders, losses, endings, and what the window needs. */
#include "capture/wire.h"
#include "recording.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <link.h>
#include <signal.h>
#include <string.h>

/* The system's loader, made deaf to the variable, stands in for the CUDA toolkit's. */
static void write_loader_that_ignores_layers(void) {
  void *library = dlopen("libOpenCL.so.1", RTLD_LAZY);
  const struct link_map *map = NULL;
  g_assert_no_errno(dlinfo(library, RTLD_DI_LINKMAP, &map));
  g_autofree char *contents = NULL;
  gsize length = 0;
  g_assert_true(g_file_get_contents(map->l_name, &contents, &length, NULL));
  for (char *name; (name = memmem(contents, length, "OPENCL_LAYERS", strlen("OPENCL_LAYERS")));)
    *name = 'X';
  g_mkdir("toolkit", 0777);
  harness_write("toolkit/libOpenCL.so.1", contents, (gssize)length);
}

static void test_a_loader_that_ignores_layers_is_passed_over(void) {
  write_loader_that_ignores_layers();
  g_autoptr(CapturedRun) recording = record_cleanly("LD_LIBRARY_PATH=toolkit subject many 3");
  g_assert_cmpuint(recording->report.commands, ==, 3);
}

/* The same driver by two names counts once, and one that only the variable names is still found. */
static void test_its_drivers_are_kept(void) {
  write_loader_that_ignores_layers();
  g_mkdir("no-vendors", 0777);
  g_autoptr(Outcome) driver = harness_shell("tr -d '\\n' </etc/OpenCL/vendors/pocl.icd");
  g_autofree char *line =
      g_strdup_printf("LD_LIBRARY_PATH=toolkit OCL_ICD_FILENAMES=absent.so:%s OCL_ICD_VENDORS=no-vendors "
                      "subject many 3",
                      driver->out);
  g_autoptr(CapturedRun) named = record_cleanly(line);
  g_assert_cmpuint(named->report.commands, ==, 3);

  g_mkdir("vendors", 0777);
  harness_write("vendors/one.icd", "/opt/liba.so.2.10\n", -1);
  harness_write("vendors/two.icd", "libd.so\r\n", -1);
  g_autoptr(CapturedRun) listed =
      record("LD_LIBRARY_PATH=toolkit OCL_ICD_FILENAMES=libc.so.1:liba.so.2:libb.so "
             "OCL_ICD_VENDORS=vendors sh -c 'cd $OCL_ICD_VENDORS; cat $(ls -U | grep icd$)'");
  g_assert_cmpstr(listed->output->str, ==, "libc.so.1\nliba.so.2\nlibb.so\nlibd.so\n");
}

static void test_it_says_why_nothing_was_recorded(void) {
  write_loader_that_ignores_layers();
  g_autoptr(CapturedRun) deaf = record("env LD_LIBRARY_PATH=toolkit subject killed 500");
  assert_contains(deaf->warnings->str, "toolkit/libOpenCL.so.1, a loader that ignores layers");
  g_autoptr(CapturedRun) idle = record("true");
  assert_contains(idle->warnings->str, "nothing was recorded: true did not use OpenCL");
  g_autoptr(CapturedRun) curious = record("sh -c '\"$RIFFLE_PROGRAM\" devices'");
  assert_contains(curious->warnings->str, "loaded OpenCL, but made no context");
}

static void test_a_killed_program_keeps_its_commands(void) {
  g_autoptr(CapturedRun) recording = record("subject killed 1000");
  g_assert_cmpint(recording->report.exit_code, ==, 128 + SIGKILL);
  g_assert_cmpuint(recording->report.commands, ==, 10);
}

static void test_a_long_run_loses_nothing(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject many 20000");
  g_assert_cmpuint(recording->report.commands, ==, 20000);
}

static void test_records_without_room_are_counted(void) {
  g_autoptr(CapturedRun) whole = record("subject many 9000");
  g_autoptr(CapturedRun) cut = record("bash -c 'ulimit -f 1500; exec \"$0\" many 9000' subject");
  g_assert_cmpint(cut->report.exit_code, ==, 0);
  assert_contains(cut->warnings->str, "records were lost");
  g_autofree char *json = harness_dup_contents(RECORDING_JSON);
  g_autofree char *count = g_strdup_printf("{\"dropped_records\":%u,", whole->records->len - cut->records->len);
  assert_contains(json, count);

  g_autoptr(CapturedRun) none = record("bash -c 'ulimit -f 16; exec \"$0\" many 5' subject");
  g_assert_cmpint(none->report.exit_code, ==, 0);
  assert_contains(none->warnings->str, "1 of the processes could not leave records");
}

/* The launcher may free a segment in time, so the log is kept out of its sight until the program has ended. */
static void test_the_log_keeps_within_its_room(void) {
  g_autoptr(CapturedRun) usual = record("sh -c 'echo $" WIRE_ROOM_VARIABLE "'");
  g_assert_cmpstr(usual->output->str, ==, "1073741824\n");
  g_autoptr(CapturedRun) cut =
      record("sh -c 'seen=$" WIRE_FOLDER_VARIABLE "; unseen=$seen-unseen; mkdir \"$unseen\" && " WIRE_FOLDER_VARIABLE
             "=$unseen " WIRE_ROOM_VARIABLE "=1500000 \"$0\" many 9000 && mv \"$unseen\"/* \"$seen\" && "
             "rmdir \"$unseen\"' subject");
  g_assert_cmpint(cut->report.exit_code, ==, 0);
  g_assert_cmpuint(cut->records->len, <=, WIRE_SEGMENT_BYTES / sizeof(WireRecord));
  assert_contains(cut->warnings->str, "records were lost: they came faster");
}

static void test_a_process_left_running_is_named(void) {
  g_unlink(RECORDING_JSON);
  g_autoptr(CapturedRun) recording =
      record("sh -c '\"$0\" killed 60000 & echo $!; until grep -qs Write[B]uffer " RECORDING_JSON
             "; do sleep 0.05; done' subject");
  g_assert_no_errno(kill((pid_t)g_ascii_strtoll(recording->output->str, NULL, 10), SIGKILL));
  assert_contains(recording->warnings->str, "1 of the processes outlived sh");
}

static void append_output(const char *bytes, gsize length, gpointer output) {
  g_string_append_len(output, bytes, (gssize)length);
}

static void test_folder_environment_and_output(void) {
  g_mkdir("a folder", 0777);
  g_autoptr(GString) output = g_string_new(NULL);
  CaptureSpec spec = {.arguments = (const char *[]){"sh", "-c", "cat; echo ${PWD##*/}; echo $WORD$HOME >&2", NULL},
                      .folder = "a folder",
                      .environment = (const char *[]){"PATH=/usr/bin:/bin", "WORD=hello", NULL},
                      .on_output = append_output,
                      .data = output};
  g_autoptr(Trace) trace = trace_new(16);
  CaptureReport report;
  g_assert_true(capture_run(&spec, trace, &report, NULL, NULL));
  g_assert_cmpstr(output->str, ==, "a folder\nhello\n");

  g_autoptr(GError) error = NULL;
  spec.folder = "absent";
  g_assert_false(capture_run(&spec, trace, &report, NULL, &error));
  assert_contains(error->message, "absent");
}

typedef struct {
  Trace *trace;
  GCancellable *cancellable;
} Watcher;

static gpointer cancel_once_records_come(gpointer data) {
  const Watcher *watcher = data;
  while (trace_get_length(watcher->trace) < 20)
    g_usleep(1000);
  g_cancellable_cancel(watcher->cancellable);
  return NULL;
}

static void test_cancelling_ends_a_live_run(gconstpointer stubborn) {
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GString) output = g_string_new(NULL);
  const char *script =
      stubborn ? "trap '' TERM; \"$RIFFLE_SUBJECT\" killed 600000" : "\"$RIFFLE_SUBJECT\" killed 600000";
  CaptureSpec spec = {
      .arguments = (const char *[]){"sh", "-c", script, NULL}, .on_output = append_output, .data = output};
  GThread *watcher = g_thread_new(NULL, cancel_once_records_come, &(Watcher){trace, cancellable});
  CaptureReport report;
  g_assert_true(capture_run(&spec, trace, &report, cancellable, NULL));
  g_thread_join(watcher);
  g_assert_cmpint(report.exit_code, ==, 128 + (stubborn ? SIGKILL : SIGTERM));
  g_assert_cmpuint(report.calls, >=, 13);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/launcher/a-loader-that-ignores-layers", test_a_loader_that_ignores_layers_is_passed_over);
  g_test_add_func("/launcher/its-drivers-are-kept", test_its_drivers_are_kept);
  g_test_add_func("/launcher/it-says-why-nothing-was-recorded", test_it_says_why_nothing_was_recorded);
  g_test_add_func("/launcher/a-killed-program-keeps-its-commands", test_a_killed_program_keeps_its_commands);
  g_test_add_func("/launcher/a-long-run-loses-nothing", test_a_long_run_loses_nothing);
  g_test_add_func("/launcher/records-without-room-are-counted", test_records_without_room_are_counted);
  g_test_add_func("/launcher/the-log-keeps-within-its-room", test_the_log_keeps_within_its_room);
  g_test_add_func("/launcher/a-process-left-running-is-named", test_a_process_left_running_is_named);
  g_test_add_func("/launcher/folder-environment-and-output", test_folder_environment_and_output);
  g_test_add_data_func("/launcher/cancelling-ends-a-live-run", NULL, test_cancelling_ends_a_live_run);
  g_test_add_data_func("/launcher/cancelling-ends-a-stubborn-run", "", test_cancelling_ends_a_live_run);
  return harness_run();
}
