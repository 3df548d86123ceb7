/* Places in a traced program, in words. A trace is somebody else's file, so every result is one line of printable
 * UTF-8. It is not escaped for markup. */
#pragma once

#include "trace/side-tables.h"

/* "frames.py:9 in main"; without a line, "main in ffmpeg"; without a function, "ffmpeg+0x1a2b0". */
char *frame_dup_text(const StackFrame *frame);
/* The same for a stack's site. It says so where no frame is the user's own, or `stack` is NULL. */
char *site_dup_text(const Stack *stack);
/* The frame's line of source as its file holds it now, without its indent, and cut short if it is long. NULL where
 * `frame` is NULL or has no line, or its file is missing, is not a regular file or is not text. It reads the file, so
 * keep the result instead of asking at each redraw. */
char *frame_dup_source(const StackFrame *frame);
/* "1024 x 768 in groups of 16 x 16", or NULL where the launch is NULL or has no sizes. */
char *launch_dup_sizes(const KernelLaunch *launch);
