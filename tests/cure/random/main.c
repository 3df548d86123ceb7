/* Runs random OpenCL programs with and without the cures, and compares them. docs/contributing.md describes it. */
#include "options.h"
#include "script.h"

#define MAX_SEED 1000000000

static Options options = {
    .first = 1,
    .last = 100,
    .features = G_MAXUINT,
    .jobs = 2,
    .seconds = 86400,
    .patience_seconds = 60,
    .context_period = 100,
};
static gboolean prints;
static int profile = -1;
static gint64 deadline = G_MAXINT64;

static gboolean parse_seeds(const char *name, const char *text, void *data, GError **error) {
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);
  guint64 first = 0, last = 0;
  if (!g_ascii_string_to_unsigned(ends[0] ? ends[0] : "", 10, 0, MAX_SEED, &first, error) ||
      !g_ascii_string_to_unsigned(ends[1] ? ends[1] : ends[0], 10, first, MAX_SEED, &last, error))
    return FALSE;
  options.first = first;
  options.last = last;
  return TRUE;
}

static gboolean parse_without(const char *name, const char *text, void *data, GError **error) {
  g_auto(GStrv) names = g_strsplit(text, ",", 0);
  for (char **word = names; *word; word++) {
    Feature feature = 0;
    while (feature < FEATURE_COUNT && !g_str_equal(*word, feature_names[feature]))
      feature++;
    if (feature == FEATURE_COUNT) {
      g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "'%s' is not a feature; --help lists them", *word);
      return FALSE;
    }
    options.features &= ~(1U << feature);
  }
  return TRUE;
}

static const GOptionEntry entries[] = {
    {"seeds", 0, 0, G_OPTION_ARG_CALLBACK, parse_seeds, "The programs to run (1-100)", "FIRST[-LAST]"},
    {"jobs", 0, 0, G_OPTION_ARG_INT, &options.jobs, "How many processes run at once (2)", "N"},
    {"layer", 0, 0, G_OPTION_ARG_FILENAME, &options.layer, "The cure layer ($RIFFLE_CURE_LAYER)", "PATH"},
    {"seconds", 0, 0, G_OPTION_ARG_INT, &options.seconds, "Start no program after this long", "N"},
    {"patience", 0, 0, G_OPTION_ARG_INT, &options.patience_seconds, "A program has hung after this long (60)", "N"},
    {"contexts", 0, 0, G_OPTION_ARG_INT, &options.context_period, "Every Nth program makes its own context (100)", "N"},
    {"without", 0, 0, G_OPTION_ARG_CALLBACK, parse_without, "Leave these out of the programs", "FEATURE,..."},
    {"must-act", 0, 0, G_OPTION_ARG_NONE, &options.must_act, "Fail unless every cure acts", NULL},
    {"print", 0, 0, G_OPTION_ARG_NONE, &prints, "Print the programs' steps, and run nothing", NULL},
    {"profile", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &profile, NULL, NULL},
    {"until", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT64, &deadline, NULL, NULL},
    {0},
};

static int refuse(const char *reason) {
  g_printerr("%s\n", reason);
  return 2;
}

int main(int argc, char **argv) {
  options.arguments = g_strdupv(argv);
  g_autoptr(GString) features = g_string_new("Features:");
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
    g_string_append_printf(features, "%s%s", feature % 7 == 0 ? "\n  " : " ", feature_names[feature]);
  g_autoptr(GOptionContext) context = g_option_context_new("- compare random programs with and without the cures");
  g_option_context_add_main_entries(context, entries, NULL);
  g_option_context_set_description(context, features->str);
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse(context, &argc, &argv, &error))
    return refuse(error->message);
  if (argc > 1)
    return refuse("It takes only options; --help lists them.");
  if (options.jobs < 1 || options.seconds < 1 || options.patience_seconds < 1 || options.context_period < 1)
    return refuse("--jobs, --seconds, --patience and --contexts must be at least 1.");
  if (prints)
    return print_scripts(&options);
  if (profile >= 0)
    return work(&options, profile, deadline);
  g_autofree char *layer = options.layer ? options.layer : g_strdup(g_getenv("RIFFLE_CURE_LAYER"));
  if (!layer || !g_file_test(layer, G_FILE_TEST_IS_REGULAR))
    return refuse("--layer must name the file of the cure layer.");
  options.layer = g_canonicalize_filename(layer, NULL);
  return compare(&options);
}
