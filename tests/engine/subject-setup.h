/* Asks a Subject of one matcher, or of several as ranks, through the public API. */
#pragma once

#include "engine/search-setup.h"
#include "engine/subject-reference.h"

#define MAX_TEST_RANKS 3

/* A matcher for each rank. They keep their devices and kernels from search to search. */
typedef struct {
  RiffleMatcher *matchers[MAX_TEST_RANKS];
  guint ranks; /* that take part */
} Matchers;

Matchers matchers_make(void);
void matchers_clear(Matchers *matchers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matchers, matchers_clear)

/* An array of Finding. `words` are more options, such as "transfer=staged". */
GArray *subject_search(Matchers *matchers, const Subject *subject, const char *words);
void assert_findings(const GArray *findings, const GArray *expected);
/* Searches, and holds the result to the plain answer. Returns the first rank's stats. */
RifflePassStats subject_check(Matchers *matchers, const Subject *subject, const char *words);
