#include "engine/select/query.h"

#define SIGN_BIT ((guint64)1 << 63)

/* These two turn a match so that it sorts by record and then by key, and turn it back. */

static Match turn(Match match) {
  return (Match){.key = (Key)match.record, .record = (guint64)match.key ^ SIGN_BIT};
}

static Match turn_back(Match turned) {
  return (Match){.key = (Key)(turned.record ^ SIGN_BIT), .record = (guint64)turned.key};
}

gsize query_fold(const Query *query, Match *matches, gsize count) {
  guint64 rotations = query_count_kept_rotations(query);
  for (gsize i = 0; i < count; i++)
    matches[i] = turn(matches[i]);
  matches_sort(matches, count);
  gsize kept = 0;
  for (gsize i = 0; i < count; i++) {
    Match match = turn_back(matches[i]);
    if (kept == 0 || matches[kept - 1].record / rotations != match.record / rotations)
      matches[kept++] = match;
    else if (match_precedes(match, matches[kept - 1]))
      matches[kept - 1] = match;
  }
  matches_sort(matches, kept);
  return kept;
}

Key folded_list_get_limit(const Match *matches, gsize count, GHashTable *present, guint64 own) {
  guint missing = g_hash_table_size(present) - (guint)g_hash_table_contains(present, GSIZE_TO_POINTER(own));
  Key limit = KEY_NOTHING;
  for (const Match *match = matches; match < matches + count && missing > 0; match++) {
    if (g_hash_table_contains(present, GSIZE_TO_POINTER(match->record))) {
      limit = match->key - 1;
      missing--;
    }
  }
  return missing == 0 ? limit : KEY_ANYTHING;
}
