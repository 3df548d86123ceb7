/* The real window, in this process so that a test can read it, with keys and clicks that come through the X server. */
#pragma once

#include "screen.h"

#include "match/run.h"
#include "page/page.h"

/* Call after `harness_init`. */
void test_window_start(void);
/* Opens the window as `riffle-workbench` would with these arguments. */
void test_window_open(const char *arguments);
/* Returns once the window and all of Riffle's widgets in it have been finalized. */
void test_window_close(void);
/* Closes it and opens another. Only this way does the next window have the runs of the last. */
void test_window_reopen(const char *arguments);
/* From the next window on, runs and recordings are lost with their window. */
void test_window_keep_no_runs(void);
/* FALSE once the user has closed the window. `test_window_close` must still follow. */
gboolean test_window_is_open(void);
void test_window_give_focus(GtkWindow *target);
/* Returns once the window has this size. */
void test_window_resize(int width, int height);
Page *test_window_get_page(const char *title);
Run *test_window_get_run(void);

/* The shown label whose whole text matches a glob, or NULL. One in a question that is being asked comes first. */
GtkWidget *test_window_find(const char *pattern);
GtkWidget *test_window_wait_for(const char *pattern);
/* On a busy machine a page's toast may have come and gone. */
void test_window_wait_for_toast(const char *text);
GtkWidget *test_window_find_type(GType type);
GPtrArray *test_window_list_shown(GType type);
/* The table's shown rows, as TSV with a newline before and after each. */
char *test_window_dup_table(void);
gboolean test_window_table_starts_with(const char *start);

/* These return once the window has had the input. */
void test_window_press(const char *keys);
/* Moves the pointer to a share of the widget's width, halfway down. */
void test_window_point_at(GtkWidget *widget, double across);
void test_window_click_widget(GtkWidget *widget);
void test_window_click_at(GtkWidget *widget, double x, double y);
void test_window_click(const char *pattern);
/* Types into the entry of the row with this title, or the one under this label. */
void test_window_fill(const char *title, const char *text);
/* Answers the file chooser that is opening. */
void test_window_choose(const char *name);
/* Waits for a question whose heading matches a glob, and presses the button with this label. */
void test_window_answer(const char *heading, const char *label);
/* Closes the newest notice on the page in front. */
void test_window_dismiss_notice(void);
/* The question that is being asked, or NULL. */
AdwMessageDialog *test_window_find_question(void);
/* Hands files to the drop target nearest to a label, as GTK does when a drag ends there. */
void test_window_drop(const char *pattern, const char *names);

void test_window_switch_to(const char *title);
/* Presses Ctrl+Shift+C, and reads the clipboard. */
char *test_window_dup_command(void);
/* The same for any keys. */
char *test_window_dup_copied(const char *keys);
void test_window_await_file_check(void);

/* Waits for a page's task to end, checks how, and returns it. */
gpointer test_window_await_task(const char *title, RunState state);
/* Waits for the run to end, and checks how. */
void test_window_expect(RunState state);
/* Presses Ctrl+Return first. */
void test_window_run(RunState state);
