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

typedef struct {
  Choice choice;           /* the long name, and one line of help */
  char letter;             /* the short name, or 0 */
  const char *placeholder; /* for the value, in --help */
  OptionGroup group;
  ValueKind kind;
  gsize offset;             /* of the parsed value in RiffleOptions */
  gsize given_offset;       /* of a flag there that says whether it was given, where zero is a value; else 0 */
  guint64 min, max;         /* of a VALUE_COUNT */
  const Choices *choices;   /* of a VALUE_CHOICE */
  gboolean affects_gallery; /* after a change, the gallery's files must be opened again */
  /* Set where a device may lack some of the choices: says why it lacks this one, or returns NULL. */
  const char *(*why_lacking)(const void *row, const DeviceInfo *device);
  /* Set where only a job can act on the option: what a program that uses the library does instead. */
  const char *library_advice;
} Option;

/* Rows of Option. */
extern const Choices option_choices;

RiffleOptions *options_copy(const RiffleOptions *options);
/* The value as it was given, or NULL where the option has its default. */
const char *options_get_text(const RiffleOptions *options, const char *name);
/* Whether the gallery's files give the same gallery under both. */
gboolean options_open_same_gallery(const RiffleOptions *options, const RiffleOptions *other);
/* The k of a search: 0 where it wants all that pass the threshold. */
guint64 options_get_k(const RiffleOptions *options);

/* Refuses an option that only a job can act on, since a matcher would ignore it. */
gboolean options_check_for_matcher(const RiffleOptions *options, GError **error);
/* A copy without those options. */
RiffleOptions *options_copy_for_matcher(const RiffleOptions *options);

/* The names in an option's table that a device can run, `auto` first. */
GStrv options_dup_supported(const char *name, const DeviceInfo *device);

/* Makes `context` parse a group's options into `options`, which must outlive it. */
void options_add_group(RiffleOptions *options, OptionGroup group, GOptionContext *context);
/* These borrow the options' strings. */
ReadOptions options_for_gallery(const RiffleOptions *options);
ReadOptions options_for_probes(const RiffleOptions *options);
