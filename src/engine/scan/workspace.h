/* The memory that a search needs beside the gallery, in shares of one unit, which the planner sizes to the budgets. */
#pragma once

#define SCAN_SLOTS 3
#define MAX_SCAN_PROBES 8192
#define INPUT_UNITS 1     /* a slot's limits and probes, on each side */
#define CANDIDATE_UNITS 2 /* a slot's candidates, on each side */
#define UPDATE_UNITS 1    /* packed updates, on each side */
#define SAMPLE_UNITS 2    /* each of two buffers for seeds and self-tests */
#define FILL_UNITS 4      /* each of two pieces that fill a resident gallery */

/* Enough on either side, even where pinned memory is charged to both. The host's remainder holds probes and matches. */
#define WORKSPACE_UNITS 32
