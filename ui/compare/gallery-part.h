/* Makes a run on the first part of a gallery stand for a run on all of it. */
#pragma once

#include "api/options.h"

typedef struct {
  DeviceInfo device;
  Shape shape;
  guint64 records, all_records;
} GalleryPart;

/* A part may fit where the whole does not. So this fails if the whole could not run with these options; and where the
 * device could keep only a share of the whole, it lowers their device memory until it keeps that share of the part. */
gboolean gallery_part_fit_options(const GalleryPart *part, RiffleOptions *options, GError **error);
