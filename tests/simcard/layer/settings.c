#include "settings.h"

#include "device/opencl.h"
#include "support/units.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NOT_GIVEN (G_MAXUINT64 - 1)

#define AMOUNT(key)                                                                                                    \
  { #key, offsetof(SimSettings, key) }

static const struct {
  const char *key;
  gsize offset;
} amounts[] = {
    AMOUNT(memory),     AMOUNT(pinned),        AMOUNT(persistent), AMOUNT(unmap_copy),    AMOUNT(hide_copy),
    AMOUNT(pageable),   AMOUNT(hold),          AMOUNT(fail),       AMOUNT(fail_for_good), AMOUNT(kernel_group),
    AMOUNT(zero_query), AMOUNT(refused_query), AMOUNT(bus),        AMOUNT(bad_calls),     AMOUNT(reuse_handles),
    AMOUNT(read_only),  AMOUNT(taken),         AMOUNT(suspended),  AMOUNT(dummy_stamps),
};

static gboolean parse_amount(const char *text, guint64 *amount) {
  return parse_count(text, 0, G_MAXUINT64, amount, NULL);
}

static gboolean parse_pose(const char *text, const Pose **pose) {
  *pose = pose_find(text);
  return *pose != NULL;
}

static gboolean parse_links(const char *text, guint64 *links) {
  g_auto(GStrv) rates = g_strsplit(text, "/", MAX_DEVICES);
  guint count = g_strv_length(rates);
  gboolean parsed = count > 0;
  for (guint i = 0; parsed && i < MAX_DEVICES; i++)
    parsed = parse_amount(rates[MIN(i, count - 1)], &links[i]);
  return parsed;
}

static gboolean parse_status(const char *text, int *status) {
  gint64 number = 0;
  gboolean parsed = g_ascii_string_to_signed(text, 10, G_MININT, -1, &number, NULL);
  *status = (int)number;
  return parsed;
}

static gboolean parse_setting(SimSettings *settings, const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, "=", 2);
  const char *key = parts[0], *value = parts[1];
  if (!value)
    return FALSE;
  if (g_str_equal(key, "pose"))
    return parse_pose(value, &settings->pose);
  if (g_str_equal(key, "link"))
    return parse_links(value, settings->link);
  if (g_str_equal(key, "fail_status"))
    return parse_status(value, &settings->fail_status);
  for (gsize i = 0; i < G_N_ELEMENTS(amounts); i++)
    if (g_str_equal(key, amounts[i].key))
      return parse_amount(value, G_STRUCT_MEMBER_P(settings, amounts[i].offset));
  return FALSE;
}

SimSettings settings_parse(const char *text) {
  SimSettings settings = {
      .pose = pose_find("generic"),
      .memory = GIB,
      .pinned = G_MAXUINT64,
      .persistent = 64 * MIB,
      .unmap_copy = NOT_GIVEN,
      .read_only = NOT_GIVEN,
      .fail_status = CL_OUT_OF_RESOURCES,
  };
  g_auto(GStrv) items = g_strsplit(text ? text : "", ",", 0);
  for (char **item = items; *item; item++)
    if (*g_strstrip(*item) && !parse_setting(&settings, *item)) {
      fprintf(stderr, "simcard: '%s' is not a setting; simcard.h lists them\n", *item);
      _exit(125);
    }
  if (settings.unmap_copy == NOT_GIVEN)
    settings.unmap_copy = settings.pose->use_host_alignment ? G_MAXUINT64 : 0;
  if (settings.read_only == NOT_GIVEN)
    settings.read_only = settings.link[0] ? 0 : MIB;
  return settings;
}
