/* What a trial of the cures found, beside the timelines without and with them. */
#pragma once

#include "model/recording.h"
#include "page/page.h"
#include "trace-view/findings-text.h"

/* It saves the cured trace through `page`, which must outlive it. */
GtkWidget *cure_view_new(Page *page, const FixTrial *result, Recording *before, Recording *cured);
