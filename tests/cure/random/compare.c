/* Runs workers with and without the cures, compares their logs, and sums up. */
#include "cure/cures.h"
#include "options.h"
#include "run.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define MAX_SEEDS_SHOWN 10
#define MAX_EXAMPLE_LENGTH 600

static const char *const way_names[] = {"without the cures", "with the cures"};

/* The seeds that one worker is to run. */
typedef struct {
  guint first, last;
  int profile;
  gboolean is_cured;
} Share;

typedef struct {
  guint count, last_seed;
  GString *seeds;
  char *example;
} Difference;

typedef struct {
  const Options *options;
  char *folder;
  gint64 share_time;
  GMutex lock;
  GHashTable *logs[2];   /* by seed, without the cures and with them; each is dropped once compared */
  GTree *differences;    /* by their kind */
  GHashTable *faulty[2]; /* the seeds that went wrong, each way */
  guint compared;
} Comparison;

static void difference_free(void *data) {
  Difference *difference = data;
  g_string_free(difference->seeds, TRUE);
  g_free(difference->example);
  g_free(difference);
}

static void add_difference(Comparison *comparison, gboolean is_cured, const char *kind, guint seed,
                           const char *example) {
  g_hash_table_add(comparison->faulty[is_cured], GUINT_TO_POINTER(seed));
  char *key = g_strdup_printf("%s, %.*s", way_names[is_cured], (int)strcspn(kind, ":"), kind);
  Difference *difference = g_tree_lookup(comparison->differences, key);
  if (difference) {
    g_free(key);
  } else {
    difference = g_new0(Difference, 1);
    difference->seeds = g_string_new(NULL);
    difference->example = g_strndup(example, MAX_EXAMPLE_LENGTH);
    g_tree_insert(comparison->differences, key, difference);
  }
  if (difference->count > 0 && difference->last_seed == seed)
    return;
  difference->last_seed = seed;
  if (++difference->count <= MAX_SEEDS_SHOWN)
    g_string_append_printf(difference->seeds, " %u", seed);
}

static void compare_logs(Comparison *comparison, guint seed, const char *plain, const char *cured) {
  comparison->compared++;
  if (g_str_equal(plain, cured))
    return;
  g_auto(GStrv) plain_lines = g_strsplit(plain, "\n", 0);
  g_auto(GStrv) cured_lines = g_strsplit(cured, "\n", 0);
  gsize i = 0;
  while (plain_lines[i] && cured_lines[i] && g_str_equal(plain_lines[i], cured_lines[i]))
    i++;
  const char *was = plain_lines[i] ? plain_lines[i] : "", *is = cured_lines[i] ? cured_lines[i] : "";
  g_autofree char *example = g_strdup_printf("'%s' became '%s'", was, is);
  g_autofree char *kind = g_strconcat("the log differs at ", *was ? was : is, NULL);
  add_difference(comparison, TRUE, kind, seed, example);
}

static void add_log(Comparison *comparison, gboolean is_cured, guint seed, const char *log) {
  const char *other = g_hash_table_lookup(comparison->logs[!is_cured], GUINT_TO_POINTER(seed));
  if (!other) {
    g_hash_table_insert(comparison->logs[is_cured], GUINT_TO_POINTER(seed), g_strdup(log));
    return;
  }
  compare_logs(comparison, seed, is_cured ? other : log, is_cured ? log : other);
  g_hash_table_remove(comparison->logs[!is_cured], GUINT_TO_POINTER(seed));
}

/* Returns the seed to go on from, which is past the share unless the worker died in a program. */
static guint read_output(Comparison *comparison, const Share *share, const char *output, int wait_status) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&comparison->lock);
  g_autoptr(GString) log = g_string_new(NULL);
  g_autoptr(GString) remarks = g_string_new(NULL);
  guint seed = share->first;
  gboolean is_in_program = FALSE, has_hung = FALSE;
  for (const char *end = NULL; (end = strchr(output, '\n')); output = end + 1) {
    g_autofree char *line = g_strndup(output, end - output);
    if (g_str_has_prefix(line, START_MARK)) {
      seed = (guint)g_ascii_strtoull(line + strlen(START_MARK), NULL, 10);
      is_in_program = TRUE;
      g_string_truncate(log, 0);
      g_string_truncate(remarks, 0);
    } else if (g_str_has_prefix(line, END_MARK)) {
      add_log(comparison, share->is_cured, seed, log->str);
      is_in_program = FALSE;
    } else if (g_str_has_prefix(line, NOTE_MARK)) {
      g_string_append_printf(log, "%s\n", line + strlen(NOTE_MARK));
    } else if (g_str_has_prefix(line, FAULT_MARK)) {
      add_difference(comparison, share->is_cured, line + strlen(FAULT_MARK), seed, line + strlen(FAULT_MARK));
      has_hung = g_str_has_prefix(line, HANG_FAULT);
    } else if (g_str_has_prefix(line, "simcard:") || g_str_has_prefix(line, "riffle:")) {
      add_difference(comparison, share->is_cured, "a layer complained", seed, line);
    } else {
      g_string_append_printf(remarks, "%s ", line);
    }
  }
  g_autoptr(GError) error = NULL;
  if (!g_spawn_check_wait_status(wait_status, &error) && !has_hung) {
    g_autofree char *example = g_strdup_printf("%s. %s%s", error->message, remarks->str, output);
    add_difference(comparison, share->is_cured, is_in_program ? "it crashed" : "a worker failed between programs", seed,
                   example);
  }
  return is_in_program ? seed + 1 : share->last + 1;
}

/* The last layer in the list is the first to be called, so a simulated card stays beneath the cures. */
static char **dup_cured_environment(const Comparison *comparison, int profile) {
  const char *beneath = g_getenv("OPENCL_LAYERS"), *layer = comparison->options->layer;
  g_autofree char *layers = beneath && *beneath ? g_strjoin(":", beneath, layer, NULL) : g_strdup(layer);
  char **environment = g_environ_setenv(g_get_environ(), "OPENCL_LAYERS", layers, TRUE);
  environment = g_environ_setenv(environment, CURE_FOLDER_VARIABLE, comparison->folder, TRUE);
  return g_environ_setenv(environment, CURE_SETTINGS_VARIABLE, profiles[profile].settings, FALSE);
}

static void run_share(void *data, void *user_data) {
  g_autofree Share *share = data;
  Comparison *comparison = user_data;
  gint64 deadline = g_get_monotonic_time() + comparison->share_time;
  g_auto(GStrv) environment = share->is_cured ? dup_cured_environment(comparison, share->profile) : g_get_environ();
  while (share->first <= share->last && g_get_monotonic_time() < deadline) {
    g_autofree char *seeds = g_strdup_printf("--seeds=%u-%u", share->first, share->last);
    g_autofree char *profile = g_strdup_printf("--profile=%d", share->profile);
    g_autofree char *until = g_strdup_printf("--until=%" G_GINT64_FORMAT, deadline);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)comparison->options->arguments);
    g_strv_builder_add_many(builder, seeds, profile, until, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *output = NULL;
    g_autoptr(GError) error = NULL;
    int wait_status = 0;
    if (!g_spawn_sync(NULL, arguments, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &wait_status,
                      &error))
      g_error("%s", error->message);
    share->first = read_output(comparison, share, output, wait_status);
  }
}

static gboolean has_seeds(const Share *share) {
  for (guint seed = share->first; seed <= share->last; seed++)
    if (profile_of(seed) == share->profile)
      return TRUE;
  return FALSE;
}

static void run_shares(Comparison *comparison) {
  const Options *options = comparison->options;
  guint ranges = MAX(1, options->jobs / (2 * PROFILE_COUNT)), shares = ranges * 2 * PROFILE_COUNT;
  guint range_size = (options->last - options->first) / ranges + 1;
  guint rounds = (shares + options->jobs - 1) / options->jobs;
  comparison->share_time = options->seconds * G_TIME_SPAN_SECOND / rounds;
  GThreadPool *pool = g_thread_pool_new(run_share, comparison, options->jobs, TRUE, NULL);
  for (guint i = 0; i < shares; i++) {
    Share share = {.is_cured = i % 2 == 1, .profile = (int)(i / 2 % PROFILE_COUNT)};
    share.first = options->first + i / (2 * PROFILE_COUNT) * range_size;
    share.last = MIN(share.first + range_size - 1, options->last);
    if (has_seeds(&share))
      g_thread_pool_push(pool, g_memdup2(&share, sizeof share), NULL);
  }
  g_thread_pool_free(pool, FALSE, TRUE);
}

/* Prints how often each cure acted, removes the tallies, and says whether all did. */
static gboolean report_cures(const char *folder) {
  guint64 counts[CURE_COUNT] = {0}, asides[CURE_COUNT] = {0};
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  for (const char *name = NULL; files && (name = g_dir_read_name(files));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree CureTally *tally = NULL;
    gsize size = 0;
    g_file_get_contents(path, (char **)&tally, &size, NULL);
    for (CureId cure = 0; size == sizeof *tally && cure < CURE_COUNT; cure++) {
      counts[cure] += tally->cures[cure].count;
      for (AsideReason reason = 0; reason < ASIDE_COUNT; reason++)
        asides[cure] += tally->cures[cure].asides[reason];
    }
    g_remove(path);
  }
  g_rmdir(folder);
  gboolean all_acted = TRUE;
  for (CureId cure = 0; cure < CURE_COUNT; cure++) {
    printf("%s acted %" G_GUINT64_FORMAT " times, and stood aside %" G_GUINT64_FORMAT " times\n",
           cure_choices[cure].name, counts[cure], asides[cure]);
    all_acted &= counts[cure] > 0;
  }
  return all_acted;
}

static gboolean print_difference(void *key, void *value, void *data) {
  const Difference *difference = value;
  printf("FAULT %s: %u programs, seeds%s\n  %s\n", (char *)key, difference->count, difference->seeds->str,
         difference->example);
  return FALSE;
}

static gboolean is_in_table(void *key, void *value, void *table) {
  return g_hash_table_contains(table, key);
}

static int compare_keys(const void *a, const void *b, void *data) {
  return strcmp(a, b);
}

int compare(const Options *options) {
  g_autoptr(GError) error = NULL;
  g_autofree char *folder = g_dir_make_tmp("riffle-random-XXXXXX", &error);
  if (!folder) {
    g_printerr("%s\n", error->message);
    return 2;
  }
  g_autoptr(GHashTable) plain_logs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) cured_logs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GTree) differences = g_tree_new_full(compare_keys, NULL, g_free, difference_free);
  g_autoptr(GHashTable) plain_faulty = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) cured_faulty = g_hash_table_new(NULL, NULL);
  Comparison comparison = {.options = options,
                           .folder = folder,
                           .logs = {plain_logs, cured_logs},
                           .differences = differences,
                           .faulty = {plain_faulty, cured_faulty}};
  gint64 start = g_get_monotonic_time();
  run_shares(&comparison);

  /* The pool's threads have ended, but only the lock tells TSan so. */
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&comparison.lock);
  g_tree_foreach(differences, print_difference, NULL);
  gboolean has_passed = g_tree_nnodes(differences) == 0 && comparison.compared > 0;
  if (!report_cures(folder) && options->must_act) {
    printf("FAULT a cure never acted\n");
    has_passed = FALSE;
  }
  printf("%u of %u programs ran both ways in %.1f s\n", comparison.compared, options->last - options->first + 1,
         (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
  g_hash_table_foreach_remove(cured_faulty, is_in_table, plain_faulty);
  printf("%u went wrong without the cures, and %u only with them\n", g_hash_table_size(plain_faulty),
         g_hash_table_size(cured_faulty));
  return has_passed ? 0 : 1;
}
