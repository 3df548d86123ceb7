/* What the window's pages have in common: a frame, notices, and one task at a time, which the page polls.
 *
 * Signals:
 *   "changed" (Page *)                            its state has, or what it can do
 *   "sidebar-toggled" (Page *)
 *   "needs-device" (Page *)                       it is starting a task on the engine thread
 *   "toast" (Page *, const char *)
 *   "paired" (Page *, Recording *, Recording *)   the user wants these side by side */
#pragma once

#include "model/session.h"
#include "page/job-panel.h"
#include "widgets/notices.h"

G_DECLARE_DERIVABLE_TYPE(Page, page, RIFFLE, PAGE, GtkBox)

typedef struct {
  gboolean runs, saves, has_command;
} PageAbilities;

/* `save` and `dup_command` are NULL on a page that is never able to. */
typedef struct {
  const char *title, *icon;
  const char *verb;       /* on the button that runs it */
  const char *save_label; /* in the main menu */
  gboolean has_run_menu;  /* that button has an arrow, under which is Run Until Stopped */

  PageAbilities (*get_abilities)(Page *page);
  void (*run)(Page *page);
  /* Shows the task, which was in `state` a moment ago. Returns the state that the page has caught up with.
   * A task that has ended may be shown again. */
  RunState (*show)(Page *page, Task *task, RunState state);
  /* Whether the task may go on until the user ends it, and then has its results. Its button says Stop, where that of
   * any other says Cancel. NULL on a page that has no such task. */
  gboolean (*is_open_ended)(Task *task);
  void (*save)(Page *page);
  char *(*dup_command)(Page *page, GError **error);
  /* Names the results of a task that has ended, or returns NULL where it has none. A page that has this function keeps
   * its last results through tasks that fail or are cancelled. */
  char *(*dup_results_name)(Task *task);
} PageKind;

struct _PageClass {
  GtkBoxClass parent;
  const PageKind *kind;
};

/* Makes a page. `panel` holds the job and the device that the user has chosen; the Match page shows it. */
typedef Page *(*PageMaker)(Session *session, JobPanel *panel);

/* Once, after the page is made. Only `results` may not be NULL. */
void page_assemble(Page *self, Session *session, GtkWidget *sidebar, GtkWidget *heading, GtkWidget *welcome,
                   GtkWidget *results);
gboolean page_has_sidebar(Page *self);
gboolean page_shows_sidebar(Page *self);
/* In a narrow window the sidebar is folded away, and covers the page while it is shown. */
void page_show_sidebar(Page *self, gboolean is_shown);
/* Hides the sidebar if it covers the page, and says whether it did. */
gboolean page_uncover(Page *self);
const PageKind *page_get_kind(Page *self);
Session *page_get_session(Page *self);
Notices *page_get_notices(Page *self);
/* Says why nothing could start, in place of earlier notices. */
void page_refuse(Page *self, const GError *error);
/* Shows the results, or the welcome where there are none. */
void page_show_results(Page *self, gboolean has_results);
/* Brings the page to the front of the window. */
void page_present(Page *self);
void page_notify(Page *self);

/* Takes the task over, in place of the one before, which it cancels. */
void page_start(Page *self, Task *task);
/* The same for a task that carries on the work of the one before, whose results stay until it has its own. */
void page_go_on(Page *self, Task *task);
/* The latest task, or NULL. */
Task *page_get_task(Page *self);
/* The task whose results are in view: the latest or, if that did not finish, perhaps an earlier one. */
Task *page_get_shown(Page *self);
RunState page_get_state(Page *self);
gboolean page_is_busy(Page *self);
/* Whether it is busy with a task that its kind calls open-ended. */
gboolean page_is_open_ended(Page *self);
void page_cancel(Page *self);
/* For when the window goes: cancels the task, and shows no more of it. */
void page_close(Page *self);
