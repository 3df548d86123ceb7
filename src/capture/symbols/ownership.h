/* Whose code a frame is, judged by where its files lie. A stack's site is its innermost frame of the best kind. */
#pragma once

#include <glib.h>

/* The best comes first. */
typedef enum {
  OWNER_USER,
  OWNER_UNSURE,    /* under /opt, or typed at Python's prompt */
  OWNER_STRING,    /* code that Python was given as a string, by the user or by a library */
  OWNER_INSTALLED, /* a program or a library of the system, or of a package manager */
  OWNER_BINDING,   /* only passes calls on, as Python's interpreter does too, and is never a site */
} CodeOwner;

/* For a module or a source file. It may look at the folders around the path. */
CodeOwner owner_of_path(const char *path);
/* For a function whose file is unknown, by its demangled name. */
CodeOwner owner_of_function(const char *name);
