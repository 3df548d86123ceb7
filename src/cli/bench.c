#include "bench/bench.h"

#include "bench/stored.h"
#include "bench/tables.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "io/output.h"
#include "support/arguments.h"
#include "support/error.h"
#include "support/units.h"

typedef struct {
  char *device, *size, *count, *repeat, *device_memory, *host_memory;
  gboolean quick, json;
} Flags;

static void flags_clear(Flags *flags) {
  g_free(flags->device);
  g_free(flags->size);
  g_free(flags->count);
  g_free(flags->repeat);
  g_free(flags->device_memory);
  g_free(flags->host_memory);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

static gboolean parse_flags(Invocation *invocation, Flags *flags, GError **error) {
  const GOptionEntry entries[] = {
      {"device", 0, 0, G_OPTION_ARG_FILENAME, &flags->device,
       "An index from 'riffle devices', cpu, gpu, or part of a name (default: the best GPU)", "D"},
      {"size", 0, 0, G_OPTION_ARG_STRING, &flags->size, "Only this size of transfer, update, buffer or gallery",
       "SIZE"},
      {"count", 0, 0, G_OPTION_ARG_STRING, &flags->count, "Only this many transfers, results, updates or probes", "N"},
      {"repeat", 0, 0, G_OPTION_ARG_STRING, &flags->repeat, "Timed runs for each figure (default: 5 to 25)", "N"},
      {"device-memory", 0, 0, G_OPTION_ARG_STRING, &flags->device_memory,
       "The most to hold on the device (default: half of its memory)", "SIZE"},
      {"host-memory", 0, 0, G_OPTION_ARG_STRING, &flags->host_memory,
       "The most to hold on the host (default: half of its memory)", "SIZE"},
      {"quick", 0, 0, G_OPTION_ARG_NONE, &flags->quick, "Fewer runs, sizes to 64 MiB, and at most 1 GiB pinned", NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &flags->json, "Print JSON", NULL},
      G_OPTION_ENTRY_NULL};
  g_autoptr(GString) summary =
      g_string_new("Measures how a device moves data and matches. Without a suite, runs all:\n");
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    const Choice *row = bench_choice(&bench_suite_choices, suite);
    g_string_append_printf(summary, "\n  %-10s%s", row->name, row->summary);
  }
  g_autoptr(GOptionContext) context = g_option_context_new("[SUITE...]");
  g_option_context_set_summary(context, summary->str);
  g_option_context_add_main_entries(context, entries, NULL);
  return arguments_parse(context, &invocation->arguments, error);
}

static gboolean make_spec(const Flags *flags, GStrv suite_names, BenchSpec *spec, GError **error) {
  *spec = (BenchSpec){.quick = flags->quick};
  const struct {
    const char *name, *text;
    guint64 *value;
    guint64 most; /* 0 for a size */
  } amounts[] = {
      {"size", flags->size, &spec->size},
      {"count", flags->count, &spec->count, BENCH_MAX_COUNT},
      {"repeat", flags->repeat, &spec->runs, BENCH_MAX_RUNS},
      {"device-memory", flags->device_memory, &spec->device_memory},
      {"host-memory", flags->host_memory, &spec->host_memory},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(amounts); i++) {
    const char *text = amounts[i].text;
    if (text && !(amounts[i].most ? parse_count(text, 1, amounts[i].most, amounts[i].value, error)
                                  : parse_size(text, amounts[i].value, error))) {
      g_prefix_error(error, "--%s: ", amounts[i].name);
      return FALSE;
    }
  }
  for (gsize i = 0; suite_names[i]; i++) {
    const Choice *suite = choices_find(&bench_suite_choices, suite_names[i], error);
    if (!suite)
      return FALSE;
    spec->suites |= 1U << (suite - bench_choice(&bench_suite_choices, 0));
  }
  return TRUE;
}

typedef struct {
  Invocation *invocation;
  Output *output;
  GError *write_error;
} Printer;

static void print_suite(const BenchReport *report, BenchSuite suite, gpointer data) {
  Printer *printer = data;
  /* No stage is running, so this erases the bar. */
  terminal_draw_progress(&printer->invocation->progress);
  bench_report_print_suite(report, suite, output_get_stream(printer->output));
  if (!printer->write_error && !output_flush(printer->output, &printer->write_error))
    g_cancellable_cancel(printer->invocation->cancellable);
}

gboolean command_bench(Invocation *invocation, GError **error) {
  g_auto(Flags) flags = {0};
  BenchSpec spec;
  if (!parse_flags(invocation, &flags, error) || !make_spec(&flags, invocation->arguments + 1, &spec, error))
    return FALSE;
  g_autoptr(GArray) devices = devices_list(error);
  const DeviceInfo *device = devices ? devices_select(devices, flags.device, error) : NULL;
  g_autoptr(Output) output = device ? output_open_report(error) : NULL;
  if (!output)
    return FALSE;

  Printer printer = {invocation, output};
  BenchHooks hooks = {&invocation->progress, .on_suite = flags.json ? NULL : print_suite, .data = &printer};
  g_autoptr(BenchReport) report = bench_run(device, &spec, &hooks, invocation->cancellable, error);
  if (printer.write_error) {
    g_clear_error(error);
    g_propagate_error(error, printer.write_error);
    return FALSE;
  }
  if (report && flags.json)
    bench_report_write_json(report, output_get_stream(output));
  if (!report || !output_commit(output, error))
    return FALSE;
  if (report->wrong_cases == 0)
    return TRUE;
  return fail(error, RIFFLE_ERROR_DEVICE,
              "%s gave wrong data in some cases, which are listed as skipped; check its driver", device->name);
}
