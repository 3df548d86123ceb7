/* One JSON object of a trace file: a record, and what else an importer may need of it. Whatever it lacks is 0, and its
 * strings are interned and valid UTF-8. */
#pragma once

#include "trace/import/json-scan.h"
#include "trace/record.h"

typedef enum {
  STORED_IGNORED, /* flows, and counters of memory, follow from the slices */
  STORED_METADATA,
  STORED_RECORD,       /* a slice or a sample as Riffle writes it, which is a whole record */
  STORED_OTHER_SLICE,  /* with only a name, times and perhaps an id */
  STORED_BROKEN_SLICE, /* without sound times */
} StoredType;

typedef struct {
  StoredType type;
  TraceRecord record;
  gboolean has_id;
  const char *odd_track; /* the tid as text, where it is no whole number of 0 or more */
  /* Of metadata. */
  const char *given_name;
  const JsonValue *arguments; /* lasts as long as the object that the event was read from */
} StoredEvent;

StoredEvent stored_event_from_json(const JsonValue *object);
