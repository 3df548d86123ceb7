/* An array of ranges of addresses that do not overlap, in which the one that holds an address can be found. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start, end;
  guint64 value;
} AddressRange;

GArray *ranges_new(void);
/* Leaves out an empty range, and one at address 0, where the linker puts the code that it has discarded. */
void ranges_add(GArray *ranges, guint64 start, guint64 end, guint64 value);
/* Between the last addition and the first search. */
void ranges_sort(GArray *ranges);
const AddressRange *ranges_find(GArray *ranges, guint64 address);
