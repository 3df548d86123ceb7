#pragma once

#include "api/options.h"

/* What the option's row is for, in a few words that fit the sidebar. */
char *option_dup_purpose(const Option *option);
