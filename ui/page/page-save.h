/* Writes a page's files away from the main thread. Closing the window lets them finish. */
#pragma once

#include "model/saving.h"
#include "page/page.h"

/* Takes over the saving's data. A failure shows among the page's notices or, once the window has closed, on standard
 * error. */
void page_save(Page *page, const char *path, const Saving *saving);
void page_save_trace(Page *page, const char *path, Trace *trace);
