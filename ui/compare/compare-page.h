/* The Compare page: ranks the present job's modes or sizes, and sets any two runs or traces side by side. */
#pragma once

#include "model/recording.h"
#include "page/page.h"

G_DECLARE_FINAL_TYPE(ComparePage, compare_page, RIFFLE, COMPARE_PAGE, Page)

/* It runs the job that `panel` holds. */
Page *compare_page_new(Session *session, JobPanel *panel);
void compare_page_show_pair(ComparePage *self, Recording *first, Recording *second);
