#include "cure/cures.h"

const Choice cure_choices[CURE_COUNT] = {
    [CURE_STAGE] = {.name = "stage", .summary = "Large transfers of heap memory go through pinned memory"},
    [CURE_POOL] = {.name = "pool", .summary = "Released buffers are kept for reuse"},
    [CURE_BATCH] = {.name = "batch", .summary = "Runs of small writes are sent together"},
    [CURE_BUILDS] = {.name = "builds", .summary = "A source that was built already is not built again"},
};

const char *const aside_reasons[ASIDE_COUNT] = {
    [ASIDE_SHARED_MEMORY] = "the device shares the host's memory",
    [ASIDE_ALREADY_PINNED] = "the memory is pinned already",
    [ASIDE_NO_GAIN_FROM_PINNING] = "pinned memory is no faster on this device",
    [ASIDE_TOO_FEW] = "there was too little to repay setting it up",
    [ASIDE_ONE_CORE] = "the program has one core",
    [ASIDE_OUT_OF_ORDER] = "the queue is out of order",
    [ASIDE_USER_EVENT] = "a user event was not complete",
    [ASIDE_CALLBACK] = "a callback was running or due",
    [ASIDE_BUSY_QUEUE] = "the queue was busy",
    [ASIDE_KIND_OF_MEMORY] = "the buffer is mapped, shared or on the host",
    [ASIDE_EXTENSION] = "the program uses an extension whose commands the cures cannot see",
    [ASIDE_CROWDED_DEVICE] = "the device's memory is nearly full",
    [ASIDE_BUDGET] = "its budget was spent",
    [ASIDE_INCLUDES] = "the build may depend on more than its source and options",
    [ASIDE_PROGRAM_STATE] = "the program object has state of its own",
    [ASIDE_FAILED_CALL] = "the driver refused one of its calls",
};
