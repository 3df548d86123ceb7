/* Where each option's row stands in the sidebar. */
#pragma once

#include "api/options.h"

/* Some rows in plain view, and under them a row that unfolds into more. */
typedef struct {
  const char *heading;                      /* NULL: it continues the section above */
  const char *title;                        /* of the row that unfolds */
  const char *placeholder;                  /* what an empty entry means, unless its option says otherwise */
  const char *const *plain, *const *folded; /* the names of options, ending in NULL; or NULL */
  /* Without `folded`, it holds the options of this group that stand nowhere else. */
  OptionGroup group;
  gboolean is_for_probes;
} Fold;

/* It ends in a fold with no title. */
extern const Fold job_folds[];

/* These two return arrays of Option, in the order of their rows. */
GPtrArray *fold_dup_plain_options(const Fold *fold);
GPtrArray *fold_dup_folded_options(const Fold *fold);
const char *fold_get_placeholder(const Fold *fold, const Option *option);

/* Whether it says how the probes alone are read. */
gboolean option_reads_probes(const Option *option);
