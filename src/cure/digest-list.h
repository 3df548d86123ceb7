/* What came back from the devices in one run, as the digest layer noted it, and how two runs differ in that. */
#pragma once

#include "cure/digests.h"

typedef struct DigestList DigestList;

typedef struct {
  guint processes; /* that loaded the layer */
  guint64 compared_transfers, compared_bytes;
  guint64 unknown_transfers, unknown_bytes; /* whose hashes could not be taken */
  guint64 lost_transfers;                   /* for which the file had no room */
  guint unseen;                             /* UnseenRoutes */
  double hashing_seconds;
} DigestTotals;

/* Makes the file that a run's processes will fill. */
gboolean digest_list_make_file(const char *path, GError **error);
DigestList *digest_list_load(const char *path, GError **error);
void digest_list_free(DigestList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DigestList, digest_list_free)

const DigestTotals *digest_list_get_totals(const DigestList *list);

/* A clause about the first difference, or NULL if there is none. The names are such as "cured run 2".
 *
 * Threads and processes take their turns differently in each run, so transfers are paired in any order, by their call,
 * origin, size and hash. An unknown hash pairs with any. Order counts only where one main thread made the same calls in
 * both runs. */
char *digest_list_dup_difference(const DigestList *first, const char *first_name, const DigestList *other,
                                 const char *other_name);
