#include "api/options.h"
#include "cli/command.h"
#include "io/output.h"
#include "support/arguments.h"
#include "support/error.h"
#include "support/json.h"
#include "support/units.h"

/* Each is listed without its `auto`, which every device has. */
static const struct {
  const char *option, *key, *title;
} lists[] = {
    {"transfer", "transfers", "Transfers"},
    {"readback", "readbacks", "Readbacks"},
    {"update", "updates", "Updates"},
    {"kernel", "kernels", "Kernels"},
};

static void describe(json_object *object, const DeviceInfo *device, gboolean is_default) {
  json_set_count(object, "index", device->index);
  json_set_text(object, "name", device->name);
  json_set_text(object, "type", device_type_name(device->type));
  json_set_boolean(object, "default", is_default);
  json_set_text(object, "platform", device->platform_name);
  json_set_text(object, "version", device->version);
  json_set_text(object, "driver", device->driver);
  json_set_count(object, "compute_units", device->compute_units);
  json_set_count(object, "memory_bytes", device->memory_bytes);
  json_set_count(object, "largest_buffer_bytes", device->largest_buffer);
  json_set_boolean(object, "shares_host_memory", device->shares_host_memory);
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_auto(GStrv) names = options_dup_supported(lists[i].option, device);
    json_object *array = json_add_array(object, lists[i].key);
    for (gsize j = 1; names[j]; j++)
      json_object_array_add(array, json_new_text(names[j]));
  }
}

static void print_device(const DeviceInfo *device, gboolean is_default, FILE *stream) {
  fprintf(stream, "%s%u  %s%s\n", device->index > 0 ? "\n" : "", device->index, device->name,
          is_default ? " (default)" : "");
  fprintf(stream, "   Type       %s, %u compute units\n", device_type_name(device->type), device->compute_units);
  fprintf(stream, "   Driver     %s %s, %s\n", device->platform_name, device->driver, device->version);
  fprintf(stream, "   Memory     %s%s; one buffer holds up to %s\n", size_text(device->memory_bytes).text,
          device->shares_host_memory ? ", shared with the host" : "", size_text(device->largest_buffer).text);
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_auto(GStrv) names = options_dup_supported(lists[i].option, device);
    g_autofree char *joined = g_strjoinv(", ", names + 1);
    fprintf(stream, "   %-10s %s\n", lists[i].title, joined);
  }
}

gboolean command_devices(Invocation *invocation, GError **error) {
  gboolean json = FALSE;
  const GOptionEntry entries[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL}, G_OPTION_ENTRY_NULL};
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(context, "Lists OpenCL devices, their limits, and the modes and kernels of each.");
  g_option_context_add_main_entries(context, entries, NULL);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  if (invocation->arguments[1])
    return fail(error, RIFFLE_ERROR_USAGE, "riffle devices takes no argument such as '%s'", invocation->arguments[1]);
  g_autoptr(GArray) devices = devices_list(error);
  g_autoptr(Output) output = devices ? output_open_report(error) : NULL;
  if (!output)
    return FALSE;

  const DeviceInfo *best = devices_select(devices, NULL, NULL);
  g_autoptr(json_object) document = json_new_document(1);
  json_object *array = json_add_array(document, "devices");
  for (guint i = 0; i < devices->len; i++) {
    const DeviceInfo *device = &g_array_index(devices, DeviceInfo, i);
    if (json)
      describe(json_append_object(array), device, device == best);
    else
      print_device(device, device == best, output_get_stream(output));
  }
  if (json)
    json_print(document, output_get_stream(output));
  return output_commit(output, error);
}
