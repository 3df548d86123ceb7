/* A view's picture, or its findings, as something to save. */
#pragma once

#include "model/saving.h"
#include "trace-view/findings-text.h"
#include "trace-view/timeline-view.h"

typedef enum {
  PICTURE_PNG,
  PICTURE_SVG,
} PictureFormat;

/* The span that is in view, with every lane, also those that are scrolled away. */
Saving export_picture(TimelineView *view, PictureFormat format);
/* As Markdown. `trial` may be NULL. */
Saving export_findings(const Diagnosis *diagnosis, const FixTrial *trial);
