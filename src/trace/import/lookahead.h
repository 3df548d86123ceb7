/* Parses, on every core, each line of a block that is one JSON object. Traces have an event a line, so the reader
 * mostly finds its next event ready; where it does not, it parses for itself. */
#pragma once

#include "trace/import/stored-event.h"

/* Deeper JSON is no trace. */
#define DEEPEST_NESTING 32

typedef struct Lookahead Lookahead;

Lookahead *lookahead_new(void);
void lookahead_free(Lookahead *lookahead);

/* Forgets the last block. A 0 must follow this one. */
void lookahead_parse(Lookahead *lookahead, const char *block, const char *end);
/* The event that starts at `*text`, which then moves past it; else NULL. Ask in the order of the text. */
const StoredEvent *lookahead_take(Lookahead *lookahead, const char **text);
