/* Making files read alike: the shards of a gallery, and probes beside it. One part is the model that the others follow.
 */
#pragma once

#include "gallery/part.h"

/* Gives the model the likeliest of its readings that all `others` can match, and changes theirs as it tries. */
void part_suit_others(Part *model, GPtrArray *others);
/* Makes `part` read as it must to stand beside `model`, or fails. Sets `warning`, if it is NULL, where the two were not
 * made in the same way. */
gboolean part_pair(Part *part, const Part *model, char **warning, GError **error);
/* Makes numbers float64, unless --type has fixed them. */
gboolean part_widen(Part *part, GError **error);

/* The steps of `part_pair` for bits. */
gboolean part_bit_widths_agree(const Part *part, const Part *model);
gboolean part_take_bit_order(Part *part, const Part *model, GError **error);
