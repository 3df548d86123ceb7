/* The one table of match options, which the command line, the window, --help and the tests enumerate. */
#pragma once

#include "device/info.h"
#include "gallery/gallery.h"

typedef enum {
  OPTIONS_QUERY,
  OPTIONS_PIPELINE,
  OPTIONS_READING,
  OPTIONS_OUTPUT,
  OPTIONS_GROUP_COUNT
} OptionGroup;

typedef enum {
  VALUE_FLAG, /* "true" or "false" */
  VALUE_COUNT,
  VALUE_SIZE,
  VALUE_NUMBER,
  VALUE_CHOICE,
  VALUE_TEXT,
  VALUE_PATH,
} ValueKind;

/* What a change of the option undoes. Each level includes those above it. */
typedef enum {
  AFFECTS_SEARCH,
  AFFECTS_PLACEMENT,
  AFFECTS_READING,
} OptionReach;

typedef struct {
  Choice choice; /* the long name, and one line of help */
  char letter;
  const char *placeholder;
  OptionGroup group;
  ValueKind kind;
  OptionReach reach;
  gsize offset; /* of the parsed value in RiffleOptions */
  guint64 least, most;
  const Choices *choices;
  /* Why a device cannot run a row of `choices`, or NULL if it can. The hook itself may be NULL. */
  const char *(*why_lacking)(const void *row, const DeviceInfo *device);
} Option;

/* Rows of Option. */
extern const Choices option_choices;

RiffleOptions *options_copy(const RiffleOptions *options);
/* The value as it was given, or NULL where the option has its default. */
const char *options_get_text(const RiffleOptions *options, const char *name);
/* Whether an option of at least this reach differs. */
gboolean options_differ(const RiffleOptions *options, const RiffleOptions *other, OptionReach reach);

/* The names in an option's table that a device can run, `auto` first. */
GStrv options_dup_supported(const char *name, const DeviceInfo *device);

/* Makes `context` parse a group's options into `options`, which must outlive it. */
void options_add_group(RiffleOptions *options, OptionGroup group, GOptionContext *context);
/* These borrow the options' strings. */
ReadOptions options_for_gallery(const RiffleOptions *options);
ReadOptions options_for_probes(const RiffleOptions *options);
