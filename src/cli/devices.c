#include "bench/link.h"
#include "bench/pcie-report.h"
#include "cli/command.h"
#include "io/output.h"
#include "support/arguments.h"
#include "support/error.h"
#include "support/json.h"
#include "support/units.h"

static void describe_modes(json_object *object, const char *key, const char *const *names) {
  json_object *array = json_add_array(object, key);
  for (gsize i = 0; names[i]; i++)
    json_object_array_add(array, json_new_text(names[i]));
}

static void describe(json_object *object, const RiffleDevice *device, const DeviceLink *link) {
  json_set_count(object, "index", device->index);
  json_set_text(object, "name", device->name);
  json_set_text(object, "type", device->type);
  json_set_boolean(object, "default", device->is_default);
  json_set_text(object, "platform", device->platform);
  json_set_text(object, "version", device->version);
  json_set_text(object, "driver", device->driver);
  json_set_count(object, "compute_units", device->compute_units);
  json_set_count(object, "memory_bytes", device->memory_bytes);
  json_set_count(object, "largest_buffer_bytes", device->largest_buffer_bytes);
  json_set_boolean(object, "shares_host_memory", device->shares_host_memory);
  pcie_add_json(object, link);
  describe_modes(object, "transfers", device->transfers);
  describe_modes(object, "readbacks", device->readbacks);
  describe_modes(object, "updates", device->updates);
  describe_modes(object, "kernels", device->kernels);
}

static void print_modes(const char *title, const char *const *names, FILE *stream) {
  g_autofree char *joined = g_strjoinv(", ", (GStrv)names);
  fprintf(stream, "   %-10s %s\n", title, joined);
}

static void print_device(const RiffleDevice *device, const DeviceLink *link, FILE *stream) {
  fprintf(stream, "%s%u  %s%s\n", device->index > 0 ? "\n" : "", device->index, device->name,
          device->is_default ? " (default)" : "");
  fprintf(stream, "   Type       %s, %u compute units\n", device->type, device->compute_units);
  fprintf(stream, "   Driver     %s %s, %s\n", device->platform, device->driver, device->version);
  fprintf(stream, "   Memory     %s%s; one buffer holds up to %s\n", size_text(device->memory_bytes).text,
          device->shares_host_memory ? ", shared with the host" : "", size_text(device->largest_buffer_bytes).text);
  g_autofree char *pcie = pcie_dup_text(link);
  if (pcie)
    fprintf(stream, "   Link       %s\n", pcie);
  print_modes("Transfers", device->transfers, stream);
  print_modes("Readbacks", device->readbacks, stream);
  print_modes("Updates", device->updates, stream);
  print_modes("Kernels", device->kernels, stream);
}

gboolean command_devices(Invocation *invocation, GError **error) {
  gboolean json = FALSE;
  const GOptionEntry entries[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL}, G_OPTION_ENTRY_NULL};
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(context,
                               "Lists OpenCL devices, their limits and links, and the modes and kernels of each.");
  g_option_context_add_main_entries(context, entries, NULL);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  if (invocation->arguments[1])
    return fail(error, RIFFLE_ERROR_USAGE, "riffle devices takes no argument such as '%s'", invocation->arguments[1]);
  g_autoptr(GPtrArray) devices = riffle_devices_list(error);
  g_autoptr(GArray) infos = devices ? devices_list(error) : NULL;
  g_autoptr(Output) output = infos ? output_open_report(error) : NULL;
  if (!output)
    return FALSE;

  g_autoptr(json_object) document = json_new_document(1);
  json_object *array = json_add_array(document, "devices");
  for (guint i = 0; i < devices->len; i++) {
    const RiffleDevice *device = devices->pdata[i];
    DeviceLink link = {0};
    /* The lists are the same, unless a driver failed for one of them. */
    if (infos->len == devices->len)
      link = bench_read_pcie(&g_array_index(infos, DeviceInfo, i), invocation->cancellable);
    if (json)
      describe(json_append_object(array), device, &link);
    else
      print_device(device, &link, output_get_stream(output));
  }
  if (json)
    json_print(document, output_get_stream(output));
  return output_commit(output, error);
}
