/* Writes a view's picture, or a text, to a file in another thread. The file appears whole or not at all. The callback's
 * GTask gives a boolean. */
#pragma once

#include "widgets/timeline-view.h"

typedef enum {
  PICTURE_PNG,
  PICTURE_SVG,
} PictureFormat;

/* The span that is in view, with every lane, also those that are scrolled away. */
void export_picture(TimelineView *view, PictureFormat format, const char *path, gpointer source,
                    GAsyncReadyCallback callback);
void export_text(const char *text, const char *path, gpointer source, GAsyncReadyCallback callback);
