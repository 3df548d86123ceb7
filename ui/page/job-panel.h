/* The sidebar: a job's files, and a row for every option. When a file gives way to another, the options that belong to
 * it go back to their defaults. Emits "files-changed", "edited" when an option's row changes, and "checking" and
 * "checked" at the start and the end of a check of the files. */
#pragma once

#include "job/job.h"
#include "widgets/file-row.h"
#include "widgets/notices.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(JobPanel, job_panel, RIFFLE, JOB_PANEL, AdwBin)

void job_panel_set_spec(JobPanel *self, const JobSpec *spec);
/* NULL is the default. */
void job_panel_set_option(JobPanel *self, const char *name, const char *text);
/* Unfolds the rows of the options that a message names, and scrolls to the first. */
void job_panel_reveal_options(JobPanel *self, const char *message);
/* Fails where a row holds a value that its option refuses. */
JobSpec *job_panel_dup_spec(JobPanel *self, GError **error);
/* Keeps a reference to the array of DeviceInfo. */
void job_panel_set_devices(JobPanel *self, GArray *devices);
const char *job_panel_get_device(JobPanel *self);
/* The one list for another page, which follows the row of the device and changes it. */
GtkWidget *job_panel_new_device_picker(JobPanel *self);
/* Sets up the demo on the chosen device. */
void job_panel_set_demo(JobPanel *self);

/* From now on, a file's faults and questions show in `notices`, whose answers set the rows. Returns a widget that
 * previews the files. */
GtkWidget *job_panel_attach(JobPanel *self, Notices *notices);
gboolean job_panel_is_checking(JobPanel *self);
/* What the latest check found wrong with the files, or NULL. */
const GError *job_panel_get_problem(JobPanel *self);

FileRow *job_panel_get_gallery(JobPanel *self);
FileRow *job_panel_get_probes(JobPanel *self);
gboolean job_panel_has_gallery(JobPanel *self);
/* TRUE too where the gallery is its own probes. */
gboolean job_panel_has_probes(JobPanel *self);
/* Two files are a gallery and its probes, and more are a gallery. One is the probes if the user has opened a gallery,
 * and else the gallery. */
void job_panel_take_files(JobPanel *self, const char *const *paths);
/* Says how the files were understood, in the rows that still name those of `spec`. */
void job_panel_describe_files(JobPanel *self, const JobSpec *spec, const RiffleGallery *gallery,
                              const RiffleGallery *probes);
