/* The engine names options by their flags. The window names them by its rows, and this translates between the two. */
#pragma once

#include "api/options.h"

/* The title of the option's row: "Device memory". */
char *option_dup_title(const Option *option);
/* One setting, from an option's name and its text: "Chunk 16 MiB", or "Self on". A NULL value reads "Chunk auto". */
char *option_dup_setting(const char *name, const char *value);
/* The same as an instruction: "Set Chunk to 16 MiB", or "Turn on Self". */
char *option_dup_instruction(const char *name, const char *value);

/* Any error, warning or remedy, with rows in place of flags: "give --chunk 16M" becomes "set Chunk to 16 MiB".
 * Whatever stands in single quotes stays, since that is a command or the user's own text. */
char *message_dup_for_window(const char *message);

typedef struct {
  const Option *option;
  char *value;
} OptionAnswer;

/* The settings that a message offers after its first semicolon, as an array of OptionAnswer. It may be empty. */
GArray *message_find_answers(const char *message);
