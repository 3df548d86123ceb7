/* What the window must know of an option beyond its row in the engine's table. */
#pragma once

#include "api/options.h"

/* Whether it says which rows belong together: by a word such as "files", or by a file of labels. */
gboolean option_gives_groups(const Option *option);
/* Whether this value of it is the name of a file. `text` may be NULL. */
gboolean option_names_file(const Option *option, const char *text);
