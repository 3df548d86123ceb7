/* Words for a POSIX shell. */
#pragma once

#include <glib.h>

/* Quotes the word where a shell would read anything into it. */
char *shell_dup_word(const char *word);
