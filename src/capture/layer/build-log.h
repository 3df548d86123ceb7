/* People share traces, so of a failed build they keep only what the compiler says, and none of the source. */
#pragma once

/* Rewrites a compiler's log in place. It keeps the messages, without the source and the carets under them, and without
 * the folders of the files that they name. */
void build_log_keep_messages(char *log);
