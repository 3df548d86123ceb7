/* What the window remembers, and what it copies. */
#include "test-window.h"

#include "match/match-page.h"

#include <glib/gstdio.h>

#define SETTINGS "riffle/workbench.ini"
#define AWKWARD "it's a $(gallery) *.npy"

static void start_with(const char *settings) {
  g_assert_no_errno(g_mkdir_with_parents("riffle", 0700));
  harness_write(SETTINGS, settings, -1);
}

static JobPanel *get_panel(void) {
  return match_page_get_panel(RIFFLE_MATCH_PAGE(test_window_get_page("Match")));
}

static void open_recent(const char *label) {
  test_window_click("Open");
  test_window_click("Recent");
  test_window_click(label);
}

static void test_a_sample_is_read(gconstpointer name) {
  g_autofree char *path = harness_dup_data(name);
  g_autofree char *sample = harness_dup_contents(path);
  start_with(sample);
  test_window_open("");
  g_assert_true(adw_style_manager_get_dark(adw_style_manager_get_default()));
  g_assert_cmpint(gdk_surface_get_width(gtk_native_get_surface(gtk_widget_get_native(GTK_WIDGET(get_panel())))), ==,
                  1100);
  wait_until(g_strcmp0(job_panel_get_device(get_panel()), "cpu") == 0);
  test_window_press("alt+3");
  g_autofree char *bench = test_window_dup_command();
  g_assert_cmpstr(bench, ==, "riffle bench link readback updates memory --device cpu");
  test_window_press("alt+4");
  test_window_wait_for("Chunk sizes");
  test_window_press("alt+5");
  g_autofree char *trace = test_window_dup_command();
  assert_contains(trace, "/work && env 'A=1' riffle trace -o trace.json -- ./program --name 'two words' '100%'");

  open_recent("my faces.npy with caf*.npy");
  test_window_wait_for("*my faces.npy*No such file*");
  g_autoptr(JobSpec) spec = job_panel_dup_spec(get_panel(), NULL);
  g_assert_cmpstr(spec->probes[0], ==, "/data/caf\xe9.npy");
  g_assert_cmpstr(options_get_text(spec->options, "transfer"), ==, "staged");
  open_recent("slow_run.json");
  test_window_wait_for("*/data/slow_run.json*No such file*");
  test_window_close();
}

static void test_a_run_is_copied_and_remembered(void) {
  start_with("");
  make_inputs(5000);
  g_assert_no_errno(g_rename("gallery.npy", AWKWARD));
  test_window_open("\"" AWKWARD "\" probes.npy --metric hamming -k 2 -o 'two words.tsv' --run");
  test_window_await_task("Match", RUN_FINISHED);
  g_autofree char *command = test_window_dup_command();
  g_autoptr(Outcome) outcome =
      harness_shell("mv 'two words.tsv' window.tsv && (cd / && %s) && cmp 'two words.tsv' window.tsv", command);
  assert_outcome(outcome, 0, "");
  test_window_fill("k", "3");
  test_window_run(RUN_FINISHED);
  test_window_press("F10");
  test_window_click("Dark Style");
  test_window_close();
  adw_style_manager_set_color_scheme(adw_style_manager_get_default(), ADW_COLOR_SCHEME_DEFAULT);

  test_window_open("");
  g_assert_true(adw_style_manager_get_dark(adw_style_manager_get_default()));
  g_auto(GStrv) recent = settings_dup_recent(page_get_session(test_window_get_page("Match"))->settings);
  g_assert_cmpuint(g_strv_length(recent), ==, 1);
  open_recent("it's a * with probes.npy");
  test_window_wait_for("Ready to Match");
  test_window_run(RUN_FINISHED);
  test_window_wait_for("60 found");
  g_assert_null(options_get_text(run_get_spec(test_window_get_run())->options, "output"));
  open_recent("Clear Recent Files");
  test_window_close();
  g_autofree char *stored = harness_dup_contents(SETTINGS);
  g_assert_null(strstr(stored, "probes.npy"));
}

static void test_a_device_that_has_gone_is_forgotten(void) {
  start_with("[workbench]\nformat=2\ndevice=b'unplugged'\n");
  test_window_open("");
  g_autoptr(GArray) devices = devices_list(NULL);
  g_autofree char *subtitle = g_strconcat("*\n", devices_select(devices, NULL, NULL)->name, NULL);
  test_window_wait_for(subtitle);
  g_assert_null(job_panel_get_device(get_panel()));
  test_window_close();
}

static void test_a_file_that_cannot_be_used_is_left_alone(gconstpointer contents) {
  start_with(contents);
  test_window_open("");
  test_window_wait_for("nothing will be remembered*workbench.ini*");
  g_assert_false(adw_style_manager_get_dark(adw_style_manager_get_default()));
  test_window_close();
  g_autofree char *stored = harness_dup_contents(SETTINGS);
  g_assert_cmpstr(stored, ==, contents);
}

static Settings *load(void) {
  g_autoptr(GError) problem = NULL;
  Settings *settings = settings_load(&problem);
  g_assert_no_error(problem);
  return settings;
}

static void assert_text(Settings *settings, const char *key, const char *expected) {
  g_autofree char *text = settings_dup_text(settings, key);
  g_assert_cmpstr(text, ==, expected);
}

static void test_any_bytes_are_kept_privately(void) {
  g_autoptr(GString) bytes = g_string_new(" \\n\\1");
  for (int byte = 1; byte < 256; byte++)
    g_string_append_c(bytes, (char)byte);
  start_with("");
  Settings *first = load();
  settings_set_text(first, "trace-environment", bytes->str);
  for (int i = 0; i < 10; i++)
    settings_add_recent(first, bytes->str + i, bytes->str + i);
  settings_free(first);

  g_autoptr(Settings) second = load();
  assert_text(second, "trace-environment", bytes->str);
  g_auto(GStrv) recent = settings_dup_recent(second);
  g_assert_cmpuint(g_strv_length(recent), ==, 8);
  g_assert_cmpstr(recent[0], ==, bytes->str + 9);
  g_autoptr(Outcome) outcome = harness_shell("stat -c %%a " SETTINGS "; grep format= " SETTINGS);
  g_assert_cmpstr(outcome->out, ==, "600\nformat=2\n");
}

static void test_the_schema_bounds_values(void) {
  start_with("[workbench]\nformat=2\nstyle='purple'\nwidth=100000\nheight=600\nlink-quick=7\n");
  Settings *first = load();
  assert_text(first, "style", "system");
  g_assert_cmpint(settings_get_number(first, "width", 0), ==, 1280);
  g_assert_cmpint(settings_get_number(first, "link-quick", FALSE), ==, TRUE);
  settings_set_number(first, "height", 100000);
  settings_free(first);
  g_autoptr(Settings) second = load();
  g_assert_cmpint(settings_get_number(second, "height", 0), ==, 600);
}

static void test_a_file_damaged_later_is_left_alone(void) {
  start_with("");
  Settings *settings = load();
  start_with("rubbish");
  settings_set_text(settings, "style", "dark");
  settings_free(settings);
  g_autofree char *stored = harness_dup_contents(SETTINGS);
  g_assert_cmpstr(stored, ==, "rubbish");
}

static void test_a_file_manager_opens_files(void) {
  start_with("");
  test_window_open("--open /data/a.npy '/data/b c.npy' /data/d.npy");
  job_panel_take_files(get_panel(), (const char *[]){"/data/probes.npy", NULL});
  g_autoptr(JobSpec) spec = job_panel_dup_spec(get_panel(), NULL);
  g_assert_cmpstrv(spec->galleries, ((const char *[]){"/data/a.npy", "/data/b c.npy", "/data/d.npy", NULL}));
  test_window_close();
  test_window_open("--open /data/trace.json");
  test_window_wait_for("*/data/trace.json*No such file*");
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  g_test_add_data_func("/settings/format-2-is-read", "workbench-2.ini", test_a_sample_is_read);
  g_test_add_func("/settings/any-bytes-are-kept-privately", test_any_bytes_are_kept_privately);
  g_test_add_func("/settings/the-schema-bounds-values", test_the_schema_bounds_values);
  g_test_add_func("/settings/a-file-manager-opens-files", test_a_file_manager_opens_files);
  g_test_add_func("/settings/a-run-is-copied-and-remembered", test_a_run_is_copied_and_remembered);
  g_test_add_func("/settings/a-device-that-has-gone", test_a_device_that_has_gone_is_forgotten);
  g_test_add_data_func("/settings/a-later-format", "[workbench]\nformat=3\nstyle=dark\n",
                       test_a_file_that_cannot_be_used_is_left_alone);
  g_test_add_data_func("/settings/a-damaged-file", "[workbench]\nstyle=dark\nrubbish\n",
                       test_a_file_that_cannot_be_used_is_left_alone);
  g_test_add_func("/settings/a-file-damaged-later", test_a_file_damaged_later_is_left_alone);
  return harness_run();
}
