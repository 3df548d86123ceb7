/* The typed values that the option table fills. Zero or NULL means not given, except where zero is a value. */
#pragma once

#include "api/options.h"
#include "engine/request.h"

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

  PlaceOptions place;
  QueryOptions query;

  /* These become ReadOptions. */
  FileOptions files, probe_files;
  const char *record_ids, *probe_ids, *record_masks, *probe_masks;

  /* Only a job acts on these. */
  const char *update_rows, *update_records, *truth;
  const char *output, *scores, *trace, *stats;
  gboolean quiet;
};
