/* Checks the sidebar's files in another thread, and shows the outcome: on their rows, in a preview, and as a notice.
 * Emits "checked". */
#pragma once

#include "job/job.h"
#include "page/array-question.h"
#include "widgets/file-row.h"
#include "widgets/notices.h"

G_DECLARE_FINAL_TYPE(FileChecker, file_checker, RIFFLE, FILE_CHECKER, GObject)

/* Call `file_checker_stop` before the rows go. */
FileChecker *file_checker_new(FileRow *gallery, FileRow *probes);
/* Shows problems in `notices`, and returns a widget that previews both files. */
GtkWidget *file_checker_attach(FileChecker *self, Notices *notices);
/* Takes `spec`, in place of any that is being checked. It waits a moment, in case the user is still typing. */
void file_checker_start(FileChecker *self, JobSpec *spec);
void file_checker_stop(FileChecker *self);
/* A run has opened the files, which overrules whatever a check has found or is about to. */
void file_checker_overrule(FileChecker *self);
gboolean file_checker_is_busy(FileChecker *self);
/* NULL where the latest check found nothing wrong. */
const GError *file_checker_get_problem(FileChecker *self);
/* NULL unless that problem is which array is meant. */
const ArrayQuestion *file_checker_get_question(FileChecker *self);
