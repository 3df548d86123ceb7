/* The real window, in this process so that a test can read it, with keys and clicks that come through the X server. */
#pragma once

#include "screen.h"

#include "match/run.h"
#include "page/page.h"

/* Call after `harness_init`. */
void desk_start(void);
/* Opens the window as `riffle-workbench` would with these arguments. */
void desk_open(const char *arguments);
/* Returns once the window and all of Riffle's widgets in it have been finalized. */
void desk_close(void);
/* FALSE once the user has closed the window. `desk_close` must still follow. */
gboolean desk_is_open(void);
void desk_give_focus(GtkWindow *target);
Page *desk_get_page(const char *title);
Run *desk_get_run(void);

/* The shown label whose whole text matches a glob, or NULL. */
GtkWidget *desk_find(const char *pattern);
GtkWidget *desk_wait_for(const char *pattern);
/* On a busy machine a page's toast may have come and gone. */
void desk_wait_for_toast(const char *text);
GtkWidget *desk_find_type(GType type);
GPtrArray *desk_list_shown(GType type);
/* The table's shown rows, as TSV with a newline before and after each. */
char *desk_dup_table(void);

/* These return once the window has had the input. */
void desk_press(const char *keys);
void desk_click_widget(GtkWidget *widget);
void desk_click(const char *pattern);
/* Types into the entry of the row with this title, or the one under this label. */
void desk_fill(const char *title, const char *text);
/* Answers the file chooser that is opening. */
void desk_choose(const char *name);
/* Waits for a question whose heading matches a glob, and presses the button with this label. */
void desk_answer(const char *heading, const char *label);
/* The question that is being asked, or NULL. */
AdwMessageDialog *desk_find_question(void);
/* Hands files to the drop target nearest to a label, as GTK does when a drag ends there. */
void desk_drop(const char *pattern, const char *names);

void desk_switch_to(const char *title);
/* Presses Ctrl+Shift+C, and reads the clipboard. */
char *desk_dup_command(void);

/* Waits for a page's task to end, checks how, and returns it. */
gpointer desk_await_task(const char *title, RunState state);
/* Waits for the run to end, and checks how. */
void desk_expect(RunState state);
/* Presses Ctrl+Return first. */
void desk_run(RunState state);
