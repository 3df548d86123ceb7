/* A flat array of integers or of bools, as lists of rows and of labels are. */
#pragma once

#include "gallery/reader.h"

/* `list` comes from `array_find_integers`. A uint64 above the range of gint64 wraps around. */
gboolean integer_list_read(Reading *reading, const Layout *list, guint64 first, gsize count, gint64 *into,
                           GError **error);
