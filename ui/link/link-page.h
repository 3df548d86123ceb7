/* The Link page: measures how a device moves data, plots it and answers in plain words. */
#pragma once

#include "page/page.h"

G_DECLARE_FINAL_TYPE(LinkPage, link_page, RIFFLE, LINK_PAGE, Page)

/* It measures the device that `panel` names, and can change that. */
Page *link_page_new(Session *session, JobPanel *panel);
