/* What the window remembers, and what it copies. */
#include "desk.h"

#include "pages/match-page.h"

#include <glib/gstdio.h>

#define SETTINGS "riffle/workbench.ini"
#define AWKWARD "it's a $(gallery) *.npy"

static void start_with(const char *settings) {
  g_assert_no_errno(g_mkdir_with_parents("riffle", 0700));
  harness_write(SETTINGS, settings, -1);
}

static JobPanel *get_panel(void) {
  return match_page_get_panel(RIFFLE_MATCH_PAGE(desk_get_page("Match")));
}

static void open_recent(const char *label) {
  desk_click("Open");
  desk_click("Recent");
  desk_click(label);
}

static void test_format_1_is_read(void) {
  g_autofree char *path = harness_dup_data("workbench-1.ini");
  g_autofree char *sample = harness_dup_contents(path);
  start_with(sample);
  desk_open("");
  g_assert_true(adw_style_manager_get_dark(adw_style_manager_get_default()));
  g_assert_cmpint(gdk_surface_get_width(gtk_native_get_surface(gtk_widget_get_native(GTK_WIDGET(get_panel())))), ==,
                  1100);
  wait_until(g_strcmp0(job_panel_get_device(get_panel()), "cpu") == 0);
  desk_press("alt+2");
  g_autofree char *bench = desk_dup_command();
  g_assert_cmpstr(bench, ==, "riffle bench link readback updates memory --device cpu");
  desk_press("alt+3");
  desk_wait_for("Chunk sizes");
  desk_press("alt+4");
  g_autofree char *trace = desk_dup_command();
  assert_contains(trace, "/work && env 'A=1' riffle trace -o trace.json -- ./program --name 'two words' '100%'");

  open_recent("my faces.npy with caf*.npy");
  desk_wait_for("Ready to Match");
  g_autoptr(JobSpec) spec = job_panel_dup_spec(get_panel(), NULL);
  g_assert_cmpstr(spec->probes, ==, "/data/caf\xe9.npy");
  g_assert_cmpstr(options_get_text(spec->options, "transfer"), ==, "staged");
  open_recent("slow_run.json");
  desk_wait_for("*/data/slow_run.json*No such file*");
  desk_close();
}

static void test_a_run_is_copied_and_remembered(void) {
  start_with("");
  make_inputs(5000);
  g_assert_no_errno(g_rename("gallery.npy", AWKWARD));
  desk_open("\"" AWKWARD "\" probes.npy --metric hamming -k 2 -o 'two words.tsv' --run");
  desk_await_task("Match", RUN_FINISHED);
  g_autofree char *command = desk_dup_command();
  g_autoptr(Outcome) outcome =
      harness_shell("mv 'two words.tsv' window.tsv && (cd / && %s) && cmp 'two words.tsv' window.tsv", command);
  assert_outcome(outcome, 0, "");
  desk_fill("k", "3");
  desk_run(RUN_FINISHED);
  desk_press("F10");
  desk_click("Dark Style");
  desk_close();
  adw_style_manager_set_color_scheme(adw_style_manager_get_default(), ADW_COLOR_SCHEME_DEFAULT);

  desk_open("");
  g_assert_true(adw_style_manager_get_dark(adw_style_manager_get_default()));
  g_auto(GStrv) recent = settings_dup_recent(page_get_session(desk_get_page("Match"))->settings);
  g_assert_cmpuint(g_strv_length(recent), ==, 1);
  open_recent("it's a * with probes.npy");
  desk_wait_for("Ready to Match");
  desk_run(RUN_FINISHED);
  desk_wait_for("60 found");
  g_assert_null(options_get_text(run_get_spec(desk_get_run())->options, "output"));
  open_recent("Clear Recent Files");
  desk_close();
  g_autofree char *stored = harness_dup_contents(SETTINGS);
  g_assert_null(strstr(stored, "probes.npy"));
}

static void test_a_device_that_has_gone_is_forgotten(void) {
  start_with("[workbench]\nformat=1\ndevice=unplugged\n");
  desk_open("");
  g_autoptr(GArray) devices = devices_list(NULL);
  desk_wait_for(devices_select(devices, NULL, NULL)->name);
  g_assert_null(job_panel_get_device(get_panel()));
  desk_close();
}

static void test_a_file_that_cannot_be_used_is_left_alone(gconstpointer contents) {
  start_with(contents);
  desk_open("");
  desk_wait_for("nothing will be remembered*workbench.ini*");
  g_assert_false(adw_style_manager_get_dark(adw_style_manager_get_default()));
  desk_close();
  g_autofree char *stored = harness_dup_contents(SETTINGS);
  g_assert_cmpstr(stored, ==, contents);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  desk_start();
  g_test_add_func("/settings/format-1-is-read", test_format_1_is_read);
  g_test_add_func("/settings/a-run-is-copied-and-remembered", test_a_run_is_copied_and_remembered);
  g_test_add_func("/settings/a-device-that-has-gone", test_a_device_that_has_gone_is_forgotten);
  g_test_add_data_func("/settings/a-later-format", "[workbench]\nformat=2\nstyle=dark\n",
                       test_a_file_that_cannot_be_used_is_left_alone);
  g_test_add_data_func("/settings/a-damaged-file", "[workbench]\nstyle=dark\nrubbish\n",
                       test_a_file_that_cannot_be_used_is_left_alone);
  return harness_run();
}
