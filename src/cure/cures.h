/* The cures, and how the layer that applies them talks to its launcher. */
#pragma once

#include "support/choices.h"
#include "support/units.h"

#include <stdatomic.h>

typedef enum {
  CURE_STAGE,
  CURE_POOL,
  CURE_BATCH,
  CURE_BUILDS,
  CURE_COUNT
} CureId;

/* The name and summary of each, by its id. */
extern const Choice cure_choices[CURE_COUNT];

/* Where each cure begins to pay. The layer acts by these, and the diagnosis predicts by them. */
#define STAGE_MIN_BYTES (2 * MIB)        /* of one transfer */
#define STAGE_START_BYTES (32 * MIB)     /* that such transfers have moved in all */
#define POOL_MIN_BYTES (256 * KIB)       /* of a buffer on a device with memory of its own */
#define POOL_MIN_SHARED_BYTES (32 * MIB) /* and on one that shares the host's */
#define BATCH_MAX_BYTES (4 * KIB)        /* of one write */
#define BATCH_START_WRITES 16            /* that pass, with no other command between, before the rest are batched */

/* The names of the cures to apply, with commas between. Without it, all are applied. */
#define CURES_VARIABLE "RIFFLE_CURES"
/* Changes the layer's limits, as in "eager=1,slot=4096"; see layer/settings.h. */
#define CURE_SETTINGS_VARIABLE "RIFFLE_CURE_SETTINGS"
/* The names of the cards on which pinning has been measured to gain nothing, each between two line feeds. */
#define CURE_NO_PINNING_VARIABLE "RIFFLE_CURE_NO_PINNING"
/* A folder in which each process that loads the layer makes a file named "tally-...", which holds a CureTally. It is
 * mapped, so it is up to date however the process ends. It lasts for one run, and is no stored format. */
#define CURE_FOLDER_VARIABLE "RIFFLE_CURE_FOLDER"
#define CURE_TALLY_PREFIX "tally-"

/* Why a cure passed on a call of the kind that it is for. */
typedef enum {
  ASIDE_SHARED_MEMORY,
  ASIDE_ALREADY_PINNED,
  ASIDE_NO_GAIN_FROM_PINNING,
  ASIDE_TOO_FEW,
  ASIDE_ONE_CORE,
  ASIDE_OUT_OF_ORDER,
  ASIDE_USER_EVENT,
  ASIDE_CALLBACK,
  ASIDE_BUSY_QUEUE,
  ASIDE_KIND_OF_MEMORY,
  ASIDE_EXTENSION,
  ASIDE_CROWDED_DEVICE,
  ASIDE_BUDGET,
  ASIDE_INCLUDES,
  ASIDE_PROGRAM_STATE,
  ASIDE_FAILED_CALL,
  ASIDE_COUNT
} AsideReason;

/* Each finishes the sentence "It stood aside because ...". */
extern const char *const aside_reasons[ASIDE_COUNT];

typedef struct {
  /* Transfers staged, buffers reused, writes packed or builds saved; and their bytes, which for a build is its source.
   */
  _Atomic guint64 count, bytes;
  _Atomic guint64 asides[ASIDE_COUNT];
} CureCounts;

typedef struct {
  CureCounts cures[CURE_COUNT];
} CureTally;
