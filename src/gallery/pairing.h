/* Making files read alike: the shards of a gallery, and probes beside it. One file is the model that the others follow.
 */
#pragma once

#include "gallery/gallery-file.h"

/* Gives the model the likeliest of its readings that all `others` can match, and changes theirs as it tries. */
void gallery_file_suit_others(GalleryFile *model, GPtrArray *others);
/* Makes `file` read as it must to stand beside `model`, or fails. Sets `warning`, if it is NULL, where the two were not
 * made in the same way. */
gboolean gallery_file_pair(GalleryFile *file, const GalleryFile *model, char **warning, GError **error);
/* Makes numbers float64, unless --type has fixed them. */
gboolean gallery_file_widen(GalleryFile *file, GError **error);

/* The steps of `gallery_file_pair` for bits. */
gboolean gallery_file_bit_widths_agree(const GalleryFile *file, const GalleryFile *model);
gboolean gallery_file_take_bit_order(GalleryFile *file, const GalleryFile *model, GError **error);

/* Where the bits of a file of bits lie under the reading in force, paired or not. */
BitPlacing gallery_file_get_placing(const GalleryFile *file);
/* See `gallery_dup_bit_places`. */
guint32 *gallery_file_dup_bit_places(const GalleryFile *file);
