/* Joins each completion to its call, and puts the devices' clocks on the host's. A trace does this once to each
 * record, when it is first read, so recording pays nothing for it and every view sees the same times. */
#pragma once

#include "trace/record.h"

typedef struct Joiner Joiner;

Joiner *joiner_new(void);
void joiner_free(Joiner *joiner);

/* Takes the next records of a trace, and turns their completions into commands in place. A command from a file has
 * its times already, and gains only its call's description. Where there is no call or no stamp, a completion remains.
 */
void joiner_join(Joiner *joiner, TraceRecord *records, gsize count);
/* Call this after a gap in the records, since the completions of the open calls may have been in it. */
void joiner_forget_calls(Joiner *joiner);
