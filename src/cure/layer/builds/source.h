/* Says whether two builds of the same text are sure to give programs that can stand in for each other. Every doubt
 * counts against the text, so a word in a comment may be enough. */
#pragma once

#include "cure/cures.h"

/* No file, and not the time, can change what the source means. */
gboolean source_is_self_contained(const char *source, size_t length);

/* The same holds for the options, and their language has no program-scope variables. They may be NULL. */
gboolean options_allow_sharing(const char *options, AsideReason *reason);
