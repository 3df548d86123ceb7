/* Follows the bytes of each transfer through the whole trace, to find the transfers that a program could leave out. */
#pragma once

#include "diagnose/dataflow.h"

/* Where transfers were not hashed, equal host pointers stand for equal bytes. Repeats and round trips are then only
 * suspected. */
typedef enum {
  WASTE_NONE,
  WASTE_UNUSED,               /* an upload that was overwritten or released before anything read it */
  WASTE_REPEAT,               /* an upload of what those bytes of the buffer held already */
  WASTE_REPEAT_TO_NEW_BUFFER, /* the same, where an earlier buffer could have served in place of a new one */
  WASTE_REPEAT_IN_DOUBT,      /* the same bytes again, after a kernel that may have changed them, or may not */
  WASTE_ROUND_TRIP,           /* a download, or the upload that sent its bytes back */
  WASTE_ROUND_TRIP_TO_NEW_BUFFER,
} Waste;

/* A Waste for each operation. The table keeps the array. It needs a trace whose flow of data is known. */
const guint8 *table_get_wastes(OperationTable *table);

static inline gboolean is_explicit_upload(const Operation *operation) {
  return operation->activity == ACTIVITY_WRITE || allocation_copies(operation) ||
         (operation->activity == ACTIVITY_COPY && operation->traffic == TRAFFIC_UPLOAD);
}
