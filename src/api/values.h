/* The options as the engine reads them. Zero or NULL means not given, except where zero is a value. */
#pragma once

#include "api/options.h"
#include "engine/scan/variant.h"
#include "transfer/mode.h"
#include "transfer/readback.h"
#include "transfer/updater.h"

#define MAX_OPTIONS 64

/* The options that have a --probe- form too. */
typedef struct {
  const Choice *format;
  const ValueType *type;
  guint64 record_bytes, skip_bytes;
  const Answer *bit_order, *header, *decimal_mark;
  const char *separator, *column, *id_column;
} FileOptions;

struct RiffleOptions {
  char *texts[MAX_OPTIONS]; /* by row; the strings below point into them */

  guint64 k;
  double threshold;
  const Metric *metric;
  gboolean self;
  guint64 limit;

  const char *device;
  const TransferMode *transfer;
  const ReadbackMode *readback;
  const UpdateMode *update;
  const Variant *kernel;
  guint64 chunk, buffers, device_memory, host_memory;
  const char *update_rows, *update_records;
  guint64 repeat;

  FileOptions files, probe_files;
  const char *record_ids, *probe_ids;

  const char *output, *scores, *trace, *stats;
  gboolean quiet;
};

/* Refuses a mode or kernel that the device lacks. */
gboolean options_check_device(const RiffleOptions *options, const DeviceInfo *info, GError **error);
/* The k of a search: 0 where it wants all that pass the threshold. */
guint64 options_get_k(const RiffleOptions *options);
/* The metric asked for, or else the gallery's own. */
const Metric *options_get_metric(const RiffleOptions *options, const RiffleGallery *gallery, GError **error);
