/* Turns the entries of one process into a trace's records and side tables. */
#pragma once

#include "capture/symbols/symbolizer.h"
#include "capture/wire.h"
#include "trace/store.h"

/* What the decoders of one run have in common. */
typedef struct {
  Trace *trace;
  Symbolizer *symbolizer;
  guint32 device_count, queue_count;
  guint64 calls, commands, failed_calls;
  guint64 searches; /* those of the calls that only look for platforms and devices */
  char *salt;       /* random, and never stored */
} DecoderShared;

void decoder_shared_init(DecoderShared *shared, Trace *trace);
void decoder_shared_clear(DecoderShared *shared);

typedef struct Decoder Decoder;

/* Processes are counted from 0. */
Decoder *decoder_new(DecoderShared *shared, guint process_index);
void decoder_free(Decoder *decoder);

/* Returns FALSE for an entry that the layer cannot have written. */
gboolean decoder_take(Decoder *decoder, const WireEntry *entry);
/* For a call inside which the process ended, at that time of the host's clock. */
void decoder_take_unreturned(Decoder *decoder, const WireRecord *call, gint64 end);
