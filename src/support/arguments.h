#pragma once

#include <glib.h>

/* Parses `arguments`, and leaves in it the program's name and the operands. Any failure is RIFFLE_ERROR_USAGE. */
gboolean arguments_parse(GOptionContext *context, GStrv *arguments, GError **error);
